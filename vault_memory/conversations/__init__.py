"""Past conversations: reading the hosts' transcripts, storing their messages, and searching them."""
