"""The answers, their observers and their stimuli, in the form that every analysis starts from."""
