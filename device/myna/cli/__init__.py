"""The `myna` command. Each subcommand's module has `run(arguments)`, which returns the exit status."""
