"""A rosbag2 folder: an MCAP file, written by Foxglove's SDK, and its `metadata.yaml`."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from robot_gb.base.arrays import Ints
from robot_gb.base.errors import StorageError

_MARK = "exported_by", "robot-gb"
_VERSION = 8  # the next writes QoS in a way that Humble cannot read


class Topic(NamedTuple):
    type: str
    definition: str
    type_hash: str
    latched: bool

    @property
    def qos(self) -> str:
        """Reliable, keep-last and automatic, in the numbers of rmw's enums."""
        profile: dict[str, Any] = {"history": 1, "reliability": 1, "liveliness": 1}
        profile["depth"], profile["durability"] = (1, 1) if self.latched else (100, 2)
        for key in ("deadline", "lifespan", "liveliness_lease_duration"):
            profile[key] = {"sec": 0, "nsec": 0}
        return yaml.safe_dump([profile | {"avoid_ros_namespace_conventions": False}])


class Bag:
    """Make one with `new_bag`."""

    def __init__(self, writer: Any, channels: Mapping[str, Any]) -> None:
        self._writer, self._channels = writer, channels
        self.counts: Counter[str] = Counter()
        self.times: list[int] = []
        """Of the first and the last message."""

    def write(self, series: Mapping[str, tuple[Ints, Sequence[bytes]]]) -> None:
        """Nanoseconds and as many messages for each topic. The topics take turns."""
        turns = []
        for name, (times, messages) in series.items():
            turns.append(map(self._channels[name].base.log, messages, times.tolist()))
            self.counts[name] += len(times)
            ends = [*self.times, int(times[0]), int(times[-1])]
            self.times = [min(ends), max(ends)]
        for _ in zip(*turns, strict=True):
            pass
        self._writer.flush()  # only this raises if a write has failed


@contextmanager
def new_bag(folder: Path, topics: Mapping[str, Topic]) -> Iterator[Bag]:
    from foxglove import Channel, Context, Schema, open_mcap
    from foxglove.mcap import MCAPWriteOptions

    # Or a full disk is reported once for every message.
    logging.getLogger("foxglove.log_sink_set").setLevel(logging.ERROR)
    context = Context()
    channels = {
        name: Channel(
            name,
            schema=Schema(name=topic.type, encoding="ros2msg", data=topic.definition.encode()),
            message_encoding="cdr",
            context=context,
            metadata={"offered_qos_profiles": topic.qos},
        )
        for name, topic in topics.items()
    }
    options = MCAPWriteOptions(profile="ros2", compression_level=1, compression_threads=0)
    folder.mkdir()
    file = folder / f"{folder.name}.mcap"
    try:
        with open_mcap(file, context=context, writer_options=options) as writer:
            yield (bag := Bag(writer, channels))
            facts = _facts(bag, topics, file.name)
            writer.write_metadata("rosbag2", {"serialized_metadata": yaml.safe_dump(facts)})
    except RuntimeError as error:  # the SDK has no class for it, and does not give the cause
        raise StorageError("cannot write the bag; free some space and try again") from error
    metadata = yaml.safe_dump({"rosbag2_bagfile_information": facts})
    (folder / "metadata.yaml").write_text(metadata, "utf-8")


def is_our_bag(folder: Path) -> bool:
    """Whether a folder is empty, or holds an exported bag and no more. A recording is neither."""
    names = {path.name for path in folder.iterdir()}
    if len(names) != 2 or "metadata.yaml" not in names:
        return not names
    metadata = (folder / "metadata.yaml").read_text("utf-8", "replace")
    return ": ".join(_MARK) in metadata and any(name.endswith(".mcap") for name in names)


def _facts(bag: Bag, topics: Mapping[str, Topic], file: str) -> dict[str, Any]:
    def extent() -> dict[str, Any]:  # made twice, or YAML would write an alias
        return {
            "starting_time": {"nanoseconds_since_epoch": bag.times[0]},
            "duration": {"nanoseconds": bag.times[1] - bag.times[0]},
            "message_count": bag.counts.total(),
        }

    listed = [
        {
            "message_count": count,
            "topic_metadata": {
                "name": name,
                "type": topics[name].type,
                "type_description_hash": topics[name].type_hash,
                "serialization_format": "cdr",
                "offered_qos_profiles": topics[name].qos,
            },
        }
        for name, count in bag.counts.items()
    ]
    return extent() | {
        "version": _VERSION,
        "ros_distro": "jazzy",
        "storage_identifier": "mcap",
        "compression_format": "",  # it is inside the MCAP file
        "compression_mode": "",
        "relative_file_paths": [file],
        "files": [{"path": file, **extent()}],
        "topics_with_message_count": listed,
        "custom_data": dict([_MARK]),
    }
