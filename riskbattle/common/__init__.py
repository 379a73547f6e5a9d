"""Small utilities that every layer may use. They import nothing else from the package.

Input: `prompt` reads a line, `parsing` converts it to a battle count, and `validation` checks the
arguments of public functions.

Output: `formatting` makes text and escaped HTML, `highlighting` colours source code, and `files`
writes files without overwriting a user's work.

Computation: `statistics` has the significance tests, and `parallel` has the thread pool.
"""
