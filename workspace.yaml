load_from:
  - python_module: solver_dagster.definitions
