from ggmdesk.cli import main

main()
