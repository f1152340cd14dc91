from solver_dagster.cli import main

raise SystemExit(main())
