from myna.cli.main import main

raise SystemExit(main())
