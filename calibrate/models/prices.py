"""What tokens cost at list prices. Every figure from here is an estimate, and None is a price that is not known."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from calibrate.schema.finding import Usage
from judges.chat import Tokens

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_THEIR_NAMES = {"gemini": "google", "vertex": "google", "bedrock": "aws"}
# Nobody else can run these makers' models, so a gateway passes their price on. Any other model may run for free.
_MAKERS = ("anthropic", "openai", "google")
# Below every provider's threshold for the dearer rate of long prompts.
_SHORT_PROMPT = 30_000


@dataclass(frozen=True)
class Price:
    model: str
    provider: str | None = None
    url: str | None = None
    """Of a server that the user named."""

    @classmethod
    def named(cls, name: str) -> "Price":
        """As reviewers spell it: `MODEL`, `PROVIDER:MODEL` or `PROVIDER/MODEL`."""
        provider, model = name.partition("/" if "/" in name else ":")[::2]
        return cls(model, provider) if model and _listed(cls(model, provider)) else cls(name)

    def __call__(self, tokens: Tokens, *, is_one_call: bool = True) -> float | None:
        if not (tokens.input and (listed := _listed(self))):
            return None
        from genai_prices import Usage as Counts

        # A sum over many calls must not be taken for one long prompt.
        share = 1 if is_one_call else min(1, _SHORT_PROMPT / tokens.input)
        read = min(tokens.cache_read, tokens.input)
        counts = Counts(
            input_tokens=int(tokens.input * share),
            output_tokens=round(tokens.output * share),
            cache_read_tokens=int(read * share),
            cache_write_tokens=int(min(tokens.cache_write, tokens.input - read) * share),
        )
        # The list has models with no price, which come out as zero.
        return float(listed[1].calc_price(counts, listed[0]).total_price) / share or None


@cache
def _listed(price: Price) -> "tuple[Provider, ModelInfo] | None":
    from genai_prices.data_snapshot import get_snapshot

    find = get_snapshot().find_provider_model
    with suppress(LookupError):
        if price.provider:
            return find(price.model, None, _THEIR_NAMES.get(price.provider, price.provider), None)
        if price.url:
            return find(price.model, None, None, price.url)
    with suppress(LookupError):
        if not price.provider and (found := find(price.model, None, None, None))[0].id in _MAKERS:
            return found
    return None


def usage_of(tokens: Tokens, dollars: float | None) -> Usage:
    return Usage(
        cost_usd=None if dollars is None else round(dollars, 6),
        estimated=dollars is not None,
        input_tokens=tokens.input or None,
        output_tokens=tokens.output or None,
        cache_read_tokens=tokens.cache_read or None,
        cache_write_tokens=tokens.cache_write or None,
    )


def priced(usage: Usage, model: str | None) -> Usage:
    """For a reviewer that reports only tokens. Half of a count would give too low a price."""
    if usage.cost_usd is not None or not (model and usage.input_tokens) or usage.output_tokens is None:
        return usage
    tokens = Tokens(
        usage.input_tokens, usage.output_tokens, usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
    )
    dollars = Price.named(model)(tokens, is_one_call=False)
    return usage if dollars is None else usage_of(tokens, dollars)
