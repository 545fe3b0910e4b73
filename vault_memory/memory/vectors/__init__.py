"""Search by meaning. It is imported only if `semanticSearch` is on, and its libraries only when used."""
