"""Whose models a provider, model or tool name stands for."""

import re

_NAMES = {
    "anthropic": "anthropic|claude|haiku|sonnet|opus|fable",
    "gemini": "gemini|gemma|google",
    "llama": "llama|codellama",
    "mistral": "mistral|mixtral|codestral|devstral",
    "qwen": "qwen",
    "deepseek": "deepseek",
    "grok": "grok|xai",
    # Last, because `openai:MODEL` also names other makers' models on compatible servers.
    "openai": "openai|chatgpt|gpt|codex|^o[1-9]",
}


def family(name: str) -> str | None:
    """The model family, or None for a name that does not tell."""
    for maker, words in _NAMES.items():
        if re.search(rf"(?<![a-z])(?:{words})(?![a-z])", name.lower()):
            return maker
    return None
