from kernle_nlp.cli import main

main()
