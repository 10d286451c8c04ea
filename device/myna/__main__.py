from myna.cli import main

raise SystemExit(main())
