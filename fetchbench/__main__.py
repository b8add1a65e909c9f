from fetchbench.cli import main

main(prog_name="fetchbench")
