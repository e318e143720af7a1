"""World arrays and the compiled mechanics. Knows nothing of Mesa."""
