"""The left panel, in the order of work: Data, Prepare, Methods, Run."""
