"""What a run keeps of a user's own reward model, so that it opens without the user's code."""

from typing import Any

from robot_gb.rewards.model import REWARD_MODELS, RewardModel, Words


def model_facts(model: type[RewardModel]) -> dict[str, Any] | None:
    """None for a built-in model, whose name says it all."""
    if f"{model.__module__}:{model.__name__}" in REWARD_MODELS.built_in.values():
        return None
    traits = {"like": model.like, "averaged": model.averaged, "steady": model.steady}
    return {**traits, "words": model.words._asdict()}


def stored_model(name: str, facts: dict[str, Any] | None) -> type[RewardModel]:
    """Opening a run never imports code that the run names."""
    like = facts["like"] if facts else name
    if like not in REWARD_MODELS.built_in:
        raise ValueError(f"it has the unknown reward model {like!r:.40}")
    base = REWARD_MODELS.find(like)
    if not facts:
        return base
    words = Words(
        **{key: str(text) for key, text in facts["words"].items() if key in Words._fields}
    )
    traits = {name: bool(facts.get(name)) for name in ("averaged", "steady")}
    members = {"words": words, **traits, "__module__": __name__}
    return type("StoredModel", (base,), members)
