"""Installing in a host, checking the installation, and uninstalling."""
