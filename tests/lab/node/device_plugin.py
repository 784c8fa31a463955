"""device_plugin.py RESOURCE ID...: offers these devices, and hands out the lowest that are free."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from kubelet_api import call, handler, load

RESOURCE, *IDS = sys.argv[1:]
API = load("deviceplugin/v1beta1")
DIRECTORY = Path("/var/lib/kubelet/device-plugins")
SOCKET = DIRECTORY / f"{RESOURCE.replace('/', '-')}.sock"
OPTIONS = API["DevicePluginOptions"](get_preferred_allocation_available=True)
# The kubelet then lists each device twice, once for each NUMA node.
TOPOLOGY = {"nodes": [{"ID": 0}, {"ID": 1}]}


def list_and_watch(_, context):
    devices = [{"ID": device_id, "health": "Healthy", "topology": TOPOLOGY} for device_id in IDS]
    yield API["ListAndWatchResponse"](devices=devices)
    while context.is_active():
        time.sleep(0.2)


def prefer(request, _):
    lowest = [
        {"deviceIDs": sorted(container.available_deviceIDs)[: container.allocation_size]}
        for container in request.container_requests
    ]
    return API["PreferredAllocationResponse"](container_responses=lowest)


def allocate(request, _):
    # The kubelet's checkpoint needs a response that is not empty.
    responses = [
        {"envs": {"NVIDIA_VISIBLE_DEVICES": ",".join(container.devices_ids)}}
        for container in request.container_requests
    ]
    return API["AllocateResponse"](container_responses=responses)


def serve_one_kubelet():
    methods = {
        "GetDevicePluginOptions": handler(lambda *_: OPTIONS, API["Empty"]),
        "ListAndWatch": handler(list_and_watch, API["Empty"], grpc.unary_stream_rpc_method_handler),
        "GetPreferredAllocation": handler(prefer, API["PreferredAllocationRequest"]),
        "Allocate": handler(allocate, API["AllocateRequest"]),
    }
    service = grpc.method_handlers_generic_handler("v1beta1.DevicePlugin", methods)
    server = grpc.server(ThreadPoolExecutor(4), [service])
    server.add_insecure_port(f"unix:{SOCKET}")
    server.start()
    request = API["RegisterRequest"](
        version="v1beta1", endpoint=SOCKET.name, resource_name=RESOURCE, options=OPTIONS
    )
    try:
        call(DIRECTORY / "kubelet.sock", "/v1beta1.Registration/Register", request)
        while SOCKET.exists():  # a starting kubelet deletes it
            time.sleep(0.2)
    except grpc.RpcError as error:
        print("cannot register:", error.code(), flush=True)
        time.sleep(0.5)
    server.stop(0).wait()


while True:
    serve_one_kubelet()
