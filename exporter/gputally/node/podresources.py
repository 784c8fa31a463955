"""Defines the messages of the kubelet's pod-resources v1 API, with only the fields that we read.

They are built at import, so that no generated code ties us to one protobuf release.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

SERVICE = "v1.PodResourcesLister"

# Each message maps its fields to a number and a type. A type in a list is repeated.
Schema = dict[str, dict[str, tuple[int, str | list[str]]]]

_SCHEMA: Schema = {
    "ListResponse": {"pod_resources": (1, ["Pod"])},
    "AllocatableResponse": {"devices": (1, ["Devices"])},
    "Pod": {"name": (1, "string"), "namespace": (2, "string"), "containers": (3, ["Container"])},
    "Container": {
        "name": (1, "string"),
        "devices": (2, ["Devices"]),
        "dynamic_resources": (5, ["Claim"]),
    },
    "Devices": {"resource_name": (1, "string"), "device_ids": (2, ["string"])},
    "Claim": {
        "claim_name": (2, "string"),
        "claim_namespace": (3, "string"),
        "claim_resources": (4, ["ClaimedDevice"]),
    },
    "ClaimedDevice": {
        "driver_name": (2, "string"),
        "pool_name": (3, "string"),
        "device_name": (4, "string"),
    },
}


def _build(schema: Schema) -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="podresources.proto", syntax="proto3")
    for message_name, fields in schema.items():
        message = file.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if isinstance(kind, list) else field.LABEL_OPTIONAL
            type_name = kind[0] if isinstance(kind, list) else kind
            if type_name == "string":
                field.type = field.TYPE_STRING
            else:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{type_name}"
    pool: Any = descriptor_pool.DescriptorPool()
    built = pool.AddSerializedFile(file.SerializeToString()).message_types_by_name
    return {name: message_factory.GetMessageClass(descriptor) for name, descriptor in built.items()}


_MESSAGES = _build(_SCHEMA)
ListResponse = _MESSAGES["ListResponse"]
AllocatableResponse = _MESSAGES["AllocatableResponse"]
