"""The `sprig` map that Argo puts in the environment: every function but `env` and `expandenv`."""

from playground.lang.expr.functions.sprig import containers, data, dates, numbers, patterns, strings, versions
from playground.lang.expr.runtime.calls import Function, not_simulated
from playground.model.dialects import Dialect

_NOT_SIMULATED = """
    abbrevboth bcrypt buildCustomCert decryptAES derivePassword encryptAES genCA genCAWithKey genPrivateKey
    genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey getHostByName htpasswd randAlpha
    randAlphaNum randAscii randBytes randInt randNumeric semver shuffle urlJoin urlParse uuidv4 wrap
    wrapWith
"""

_ALL: dict[str, Function] = {
    **{name: not_simulated(f"sprig.{name}") for name in _NOT_SIMULATED.split()},
    **containers.FUNCTIONS,
    **data.FUNCTIONS,
    **dates.FUNCTIONS,
    **numbers.FUNCTIONS,
    **patterns.FUNCTIONS,
    **strings.FUNCTIONS,
    **versions.FUNCTIONS,
}
_WITHOUT_SHA512 = {name: function for name, function in _ALL.items() if name != "sha512sum"}


def functions(dialect: Dialect) -> dict[str, Function]:
    """The shared `sprig` map. Expressions cannot change it: `set` and `merge` reject maps that hold functions."""
    return _ALL if dialect.has_sha512sum else _WITHOUT_SHA512
