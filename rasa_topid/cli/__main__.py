import sys

from rasa_topid.cli import main

sys.exit(main())
