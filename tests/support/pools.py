"""Short forms for tests that ask about one pool and one waiting pod."""

from tests.support.objects import pod


def only_pool(dump):
    [pool] = dump.pools().values()
    return pool


def waiting(requests, metadata=None, **spec):
    return pod("job", on="", phase="Pending", requests=requests, metadata=metadata, **spec)


def holder(name, requests, annotations=None, **spec):
    return pod(name, requests=requests, metadata={"annotations": annotations or {}}, **spec)
