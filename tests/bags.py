"""Reads exported bags with the MCAP project's own libraries."""

from collections import defaultdict

from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

SECOND = 10**9


def read_mcap(path):
    """The messages of each topic, with their times in seconds."""
    topics = defaultdict(list)
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, record, message in reader.iter_decoded_messages():
            topics[channel.topic].append((record.log_time / SECOND, message))
    return topics
