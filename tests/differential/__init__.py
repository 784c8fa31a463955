"""gputally's answers about random clusters, held to a real kube-scheduler. Nodes are simulated."""
