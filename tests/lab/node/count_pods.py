"""Prints how many pods the kubelet's pod-resources API lists, or why it does not answer."""

import grpc
from kubelet_api import call, load

API = load("podresources/v1")
SOCKET = "/var/lib/kubelet/pod-resources/kubelet.sock"

try:
    reply = call(SOCKET, "/v1.PodResourcesLister/List", API["ListPodResourcesRequest"]())
    print(len(API["ListPodResourcesResponse"].FromString(reply).pod_resources))
except grpc.RpcError as error:
    print(error.code().name)
