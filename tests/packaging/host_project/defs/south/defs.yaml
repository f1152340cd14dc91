type: solver_dagster.SolverComponent
attributes:
  workspace: "{{ env.SOUTH }}"
  key_prefix: south
