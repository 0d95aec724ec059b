from navdiag_gui.app import main

main()
