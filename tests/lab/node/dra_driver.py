"""dra_driver.py POOL DEVICE: a DRA kubelet plugin that prepares every claim as that device."""

import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
from kubelet_api import handler, load

POOL, DEVICE = sys.argv[1:]
REGISTRY, DRA = load("pluginregistration/v1"), load("dra/v1")
NAME = "gpu.nvidia.com"
SOCKET = f"/var/lib/kubelet/plugins_registry/{NAME}.sock"


def info(*_):
    return REGISTRY["PluginInfo"](
        type="DRAPlugin", name=NAME, endpoint=SOCKET, supported_versions=["v1.DRAPlugin"]
    )


def registered(*_):
    return REGISTRY["RegistrationStatusResponse"]()


def prepare(request, _):
    device = {"request_names": ["gpu"], "pool_name": POOL, "device_name": DEVICE}
    claims = {claim.uid: {"devices": [device]} for claim in request.claims}
    return DRA["NodePrepareResourcesResponse"](claims=claims)


def unprepare(request, _):
    return DRA["NodeUnprepareResourcesResponse"](claims={claim.uid: {} for claim in request.claims})


SERVICES = {
    "pluginregistration.Registration": {
        "GetInfo": handler(info, REGISTRY["InfoRequest"]),
        "NotifyRegistrationStatus": handler(registered, REGISTRY["RegistrationStatus"]),
    },
    "k8s.io.kubelet.pkg.apis.dra.v1.DRAPlugin": {
        "NodePrepareResources": handler(prepare, DRA["NodePrepareResourcesRequest"]),
        "NodeUnprepareResources": handler(unprepare, DRA["NodeUnprepareResourcesRequest"]),
    },
}

services = [grpc.method_handlers_generic_handler(*service) for service in SERVICES.items()]
server = grpc.server(ThreadPoolExecutor(2), services)
server.add_insecure_port(f"unix:{SOCKET}")
server.start()
server.wait_for_termination()
