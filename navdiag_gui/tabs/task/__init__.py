"""The tab of every task: one `TaskTab`, composed of a data panel and pages that `layouts.py` chooses.

Each panel and page is given the task's controller, which it draws and sends commands to, and the tab's
`TaskSignals`, through which it asks for a job to be run or a message to be shown. None knows the tab.
"""
