"""Other exporters' names, units and labels, as tables over the same NodeReport."""
