"""The `crowdcode` command."""
