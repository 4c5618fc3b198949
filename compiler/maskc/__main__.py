from maskc.cli.main import main

main()
