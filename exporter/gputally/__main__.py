from gputally.cli.main import main

main()
