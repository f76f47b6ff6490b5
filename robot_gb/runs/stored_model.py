"""What a run keeps of a user's own reward model, so that it opens without the user's code."""

from inspect import getattr_static
from typing import Any

from robot_gb.rewards.model import REWARD_MODELS, RewardModel, Words

_ABOUT_KNOWLEDGE = "knowledge", "forecaster", "learned_columns", "read_learned_columns"


def model_facts(model: type[RewardModel]) -> dict[str, Any] | None:
    """None for a built-in model, whose name says it all."""
    if f"{model.__module__}:{model.__name__}" in REWARD_MODELS.built_in.values():
        return None
    traits = {"like": model.like, "averaged": model.averaged, "steady": model.steady}
    return {**traits, "knowledge": _knowledge_name(model), "words": model.words._asdict()}


def stored_model(name: str, facts: dict[str, Any] | None) -> type[RewardModel]:
    """Opening a run never imports code that the run names."""
    base = _built_in(facts["like"] if facts else name)
    if not facts:
        return base
    words = Words(
        **{key: str(text) for key, text in facts["words"].items() if key in Words._fields}
    )
    traits = {name: bool(facts.get(name)) for name in ("averaged", "steady")}
    keeper = _built_in(facts.get("knowledge", facts["like"]))
    memory = {name: getattr_static(keeper, name) for name in _ABOUT_KNOWLEDGE}
    members = {"words": words, **traits, **memory, "__module__": __name__}
    return type("StoredModel", (base,), members)


def _knowledge_name(model: type[RewardModel]) -> str:
    """The built-in model whose knowledge is the nearest base class of this one's."""
    names = {_built_in(name).knowledge: name for name in REWARD_MODELS.built_in}
    return next(names[kind] for kind in model.knowledge.__mro__ if kind in names)


def _built_in(name: str) -> type[RewardModel]:
    if name not in REWARD_MODELS.built_in:
        raise ValueError(f"it has the unknown reward model {name!r:.40}")
    return REWARD_MODELS.find(name)
