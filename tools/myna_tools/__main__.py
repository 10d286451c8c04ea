from myna_tools.cli import main

raise SystemExit(main())
