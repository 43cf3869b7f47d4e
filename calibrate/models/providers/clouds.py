"""Anthropic's models on Amazon Bedrock and Google Vertex AI, through the anthropic SDK's clients."""

import re
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from calibrate.models.providers.anthropic import HEADERS_VARIABLE, messages_chat
from calibrate.models.providers.endpoint import Address, Endpoint, NoProvider, Provider

if TYPE_CHECKING:
    from anthropic import AsyncAnthropicBedrock, AsyncAnthropicVertex

_BEDROCK_KEY, _VERTEX_KEY = "AWS_BEARER_TOKEN_BEDROCK", "VERTEX_ACCESS_TOKEN"
_VERTEX_HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}


def _bedrock_site(env: Mapping[str, str]) -> Address:
    region = _name(env, "bedrock", "AWS_REGION", "AWS_DEFAULT_REGION")
    _require_sign_in(env, "bedrock", _BEDROCK_KEY, "boto3")
    return Address(f"https://bedrock-runtime.{region}.amazonaws.com", region)


def _vertex_site(env: Mapping[str, str]) -> Address:
    region = _name(env, "vertex", "CLOUD_ML_REGION")
    project = _name(env, "vertex", "ANTHROPIC_VERTEX_PROJECT_ID")
    _require_sign_in(env, "vertex", _VERTEX_KEY, "google.auth")
    host = _VERTEX_HOSTS.get(region, f"{region}-aiplatform")
    return Address(f"https://{host}.googleapis.com/v1", region, project)


def _name(env: Mapping[str, str], provider: str, *variables: str) -> str:
    value = next(filter(None, (env.get(variable, "").strip() for variable in variables)), "")
    if not re.fullmatch(r"[a-z0-9.:-]+", value):
        raise NoProvider(f"{provider} needs {variables[0]}: set it to a name in lower case, with no spaces.")
    return value


def _require_sign_in(env: Mapping[str, str], provider: str, variable: str, module: str) -> None:
    """With no token the SDK signs in with the cloud's own library, which it does not install."""
    if env.get(variable, "").strip() or (find_spec(module.partition(".")[0]) and find_spec(module)):
        return
    raise NoProvider(
        f"{provider} needs {variable}. To use the cloud's own sign-in instead, install "
        f"'anthropic[{provider}]' beside this tool."
    )


def _bedrock_client(endpoint: Endpoint, **shared: Any) -> "AsyncAnthropicBedrock":
    import anthropic

    return anthropic.AsyncAnthropicBedrock(api_key=endpoint.key or None, aws_region=endpoint.region, **shared)


def _vertex_client(endpoint: Endpoint, **shared: Any) -> "AsyncAnthropicVertex":
    import anthropic

    return anthropic.AsyncAnthropicVertex(
        access_token=endpoint.key or None, region=endpoint.region, project_id=endpoint.project, **shared
    )


BEDROCK = Provider(
    name="bedrock",
    key_variables=(_BEDROCK_KEY,),
    url_variable="ANTHROPIC_BEDROCK_BASE_URL",
    headers_variable=HEADERS_VARIABLE,
    site=_bedrock_site,
    connect=lambda *settings: messages_chat(_bedrock_client, *settings),
)
VERTEX = Provider(
    name="vertex",
    key_variables=(_VERTEX_KEY,),
    url_variable="ANTHROPIC_VERTEX_BASE_URL",
    headers_variable=HEADERS_VARIABLE,
    site=_vertex_site,
    connect=lambda *settings: messages_chat(_vertex_client, *settings),
)
