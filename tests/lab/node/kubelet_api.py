"""The kubelet's gRPC messages, from the descriptors in its own binary and not from gputally's."""

import mmap
import re
import zlib
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

KUBELET = Path("/run/lab/kubernetes/bin/kubelet")


def load(api):
    """Returns the message classes of an API such as `podresources/v1`, by name."""
    with KUBELET.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as binary:
        raw = _plain(binary, api) or _compressed(binary, api)
    messages = descriptor_pool.DescriptorPool().AddSerializedFile(raw).message_types_by_name
    return {
        name: message_factory.GetMessageClass(descriptor) for name, descriptor in messages.items()
    }


def _plain(binary, api):
    name = f"staging/src/k8s.io/kubelet/pkg/apis/{api}/api.proto".encode()
    start, last_field = binary.find(b"\n" + bytes([len(name)]) + name + b"\x12"), b"b\x06proto3"
    return None if start < 0 else binary[start : binary.find(last_field, start) + len(last_field)]


def _compressed(binary, api):
    """The DRA API is generated with gogo, which gzips its descriptor."""
    for match in re.finditer(rb"\x1f\x8b\x08\0\0\0\0\0\x02\xff", binary):
        raw = zlib.decompressobj(31).decompress(binary[match.start() : match.start() + 2**16])
        file = descriptor_pb2.FileDescriptorProto.FromString(raw)
        if file.package.endswith("apis." + api.replace("/", ".")):
            del file.dependency[:]
            return file.SerializeToString()
    raise LookupError(api)


def call(socket, method, request):
    """Returns the reply, undecoded."""
    options = [("grpc.default_authority", "localhost"), ("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(f"unix:{socket}", options) as channel:
        return channel.unary_unary(method)(request.SerializeToString(), timeout=10)


def handler(answer, request_type, kind=grpc.unary_unary_rpc_method_handler):
    return kind(answer, request_type.FromString, lambda reply: reply.SerializeToString())
