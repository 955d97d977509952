"""The functions that an expression can call: expr's builtins, Argo's additions and sprig."""
