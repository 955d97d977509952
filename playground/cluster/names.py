"""Kubernetes' rules for names and labels. Each function returns the API server's error messages."""

import re
from functools import lru_cache

_DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_DNS_LABEL}(\.{_DNS_LABEL})*"
_NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_PLAIN_NAME = re.compile("[a-z0-9][-a-z0-9]{,251}[a-z0-9]")  # as nearly every pod has
_ENDS = "and must start and end with an alphanumeric character"
_NAME_CHARACTERS = f"alphanumeric characters, '-', '_' or '.', {_ENDS}"


def subdomain_errors(text: str) -> list[str]:
    if _PLAIN_NAME.fullmatch(text):
        return []
    rule = f"a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', {_ENDS}"
    return _too_long(text, 253) + _mismatch(text, _SUBDOMAIN, rule, "example.com")


def dns_label_errors(text: str) -> list[str]:
    if "." in text and re.fullmatch(_SUBDOMAIN, text):
        return [*_too_long(text, 63), "must not contain dots"]
    rule = f"a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', {_ENDS}"
    return _too_long(text, 63) + _mismatch(text, _DNS_LABEL, rule, "my-name", "123-abc")


def label_value_errors(text: str) -> list[str]:
    rule = f"a valid label must be an empty string or consist of {_NAME_CHARACTERS}"
    return _too_long(text, 63) + _mismatch(text, f"({_NAME})?", rule, "MyValue", "my_value", "12345")


@lru_cache(maxsize=256)
def qualified_name_errors(text: str) -> tuple[str, ...]:
    """For the key of a label or the name of a resource, such as `nvidia.com/gpu`."""
    *prefixes, name = text.split("/")
    rule, examples = f"must consist of {_NAME_CHARACTERS}", ("MyName", "my.name", "123-abc")
    if len(prefixes) > 1:
        ending = " with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        return tuple(f"a qualified name {error}{ending}" for error in _mismatch(text, _NAME, rule, *examples))
    empty = ["must be non-empty"]
    in_prefix = [error for prefix in prefixes for error in (subdomain_errors(prefix) if prefix else empty)]
    in_name = (_too_long(name, 63) if name else empty) + _mismatch(name, _NAME, rule, *examples)
    return (*(f"prefix part {error}" for error in in_prefix), *(f"name part {error}" for error in in_name))


def env_name_errors(text: str) -> list[str]:
    if text.isascii() and text.isprintable() and "=" not in text:
        return []
    return ["a valid environment variable name must consist only of printable ASCII characters other than '='"]


def _too_long(text: str, limit: int) -> list[str]:
    return [f"must be no more than {limit} characters"] if len(text.encode(errors="replace")) > limit else []


def _mismatch(text: str, pattern: str, rule: str, *examples: str) -> list[str]:
    if re.fullmatch(pattern, text):
        return []
    shown = " or ".join(f"'{example}', " for example in examples)
    return [f"{rule} (e.g. {shown}regex used for validation is '{pattern}')"]
