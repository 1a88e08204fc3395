sim_lsmod = import('fs').copyfile('lsmod')
