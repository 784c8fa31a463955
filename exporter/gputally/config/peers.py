"""Other clusters' aggregators, whose pools and queues the console shows too."""

from typing import Annotated

from msgspec import Meta, Struct

from gputally.config.pools import Name

Url = Annotated[str, Meta(pattern=r"^https?://[^\s/@?#]+(/[^\s?#]*)?$")]


class Peer(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    url: Url
    console_url: Url | None = None  # Browsers use this address in place of `url`.
    token_file: str = ""
    ca_file: str = ""


def check_peers(own_name: str, peers: tuple[Peer, ...]) -> None:
    names = [own_name]
    for index, peer in enumerate(peers):
        if peer.name in names:
            raise ValueError(
                f"two clusters are named `{peer.name}`: rename one - at `$.peers[{index}].name`"
            )
        names.append(peer.name)
