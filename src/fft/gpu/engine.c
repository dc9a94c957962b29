#include "fft/engine.h"
const tw_engine tw_gpu_engine;
