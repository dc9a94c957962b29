#!/bin/sh
# Runs a command with Open MPI kept to shared memory and loopback, whoever runs it and however few
# cores there are. Other MPIs ignore these settings.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# MPI does not free what it allocates, and its plug-ins are gone before a leak could be traced.
export ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"
exec "$@"
