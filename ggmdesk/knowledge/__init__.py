"""What is built in about human and mouse genes: their names, and the Gene Ontology's sets."""
