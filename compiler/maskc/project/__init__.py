"""`maskc.toml`: the builds that it lists, their budgets, and the folders that hold them."""
