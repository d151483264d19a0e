"""The engines by name. Each is imported when it is first asked for."""

from importlib import import_module

from lloc_opt.engines.base import Engine
from lloc_opt.problem.net import Net
from lloc_opt.runtime.errors import InputError

_MODULES = {
    "auto": "auto",
    "search": "search.engine",
    "maxsat": "sat.maxsat",
    "milp": "milp",
    "cells": "cells",
    "anneal": "anneal.engine",
    "approx": "approx.engine",
}
_CLASS_NAMES = {"maxsat": "MaxSat"}


def get_engine(engine: str | Engine) -> Engine:
    if isinstance(engine, Engine):
        return engine
    if not isinstance(engine, str) or engine not in _MODULES:
        raise InputError(f"unknown engine {engine!r}; choose from {', '.join(_MODULES)}")
    module = import_module(f"lloc_opt.engines.{_MODULES[engine]}")
    made: Engine = getattr(module, _CLASS_NAMES.get(engine, engine.capitalize()))()
    return made


def require_accepted(engine: Engine, net: Net) -> None:
    if reason := engine.refusal(net):
        able = [name for name in _MODULES if get_engine(name).refusal(net) is None]
        advice = f"; use {', '.join(able)}" if able else ""
        raise InputError(f"engine {engine.name} cannot take this instance: {reason}{advice}")
