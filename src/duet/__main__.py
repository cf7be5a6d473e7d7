from duet.cli.main import main

main()
