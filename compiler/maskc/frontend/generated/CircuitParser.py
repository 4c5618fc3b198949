# Generated from Circuit.g4 by ANTLR 4.13.2
# encoding: utf-8
from antlr4 import *
from io import StringIO
import sys
if sys.version_info[1] > 5:
	from typing import TextIO
else:
	from typing.io import TextIO

def serializedATN():
    return [
        4,1,67,455,2,0,7,0,2,1,7,1,2,2,7,2,2,3,7,3,2,4,7,4,2,5,7,5,2,6,7,
        6,2,7,7,7,2,8,7,8,2,9,7,9,2,10,7,10,2,11,7,11,2,12,7,12,2,13,7,13,
        2,14,7,14,2,15,7,15,2,16,7,16,2,17,7,17,2,18,7,18,2,19,7,19,2,20,
        7,20,2,21,7,21,2,22,7,22,2,23,7,23,2,24,7,24,2,25,7,25,2,26,7,26,
        2,27,7,27,2,28,7,28,2,29,7,29,2,30,7,30,2,31,7,31,2,32,7,32,2,33,
        7,33,2,34,7,34,2,35,7,35,2,36,7,36,1,0,1,0,1,0,1,0,5,0,79,8,0,10,
        0,12,0,82,9,0,1,0,1,0,1,1,1,1,1,1,1,1,5,1,90,8,1,10,1,12,1,93,9,
        1,1,1,1,1,1,1,1,1,1,2,1,2,1,2,3,2,102,8,2,1,3,1,3,1,3,1,3,3,3,108,
        8,3,1,3,1,3,1,3,1,3,1,4,3,4,115,8,4,1,4,1,4,1,4,3,4,120,8,4,1,4,
        1,4,1,4,1,4,5,4,126,8,4,10,4,12,4,129,9,4,1,4,3,4,132,8,4,3,4,134,
        8,4,1,4,1,4,1,4,1,4,1,4,1,5,1,5,1,5,1,5,5,5,145,8,5,10,5,12,5,148,
        9,5,1,5,1,5,1,6,3,6,153,8,6,1,6,1,6,1,6,1,6,1,7,1,7,1,7,1,7,1,7,
        5,7,164,8,7,10,7,12,7,167,9,7,1,7,3,7,170,8,7,1,7,1,7,3,7,174,8,
        7,1,8,1,8,1,8,1,8,1,8,3,8,181,8,8,1,8,1,8,1,8,1,8,5,8,187,8,8,10,
        8,12,8,190,9,8,1,9,1,9,1,9,1,9,1,9,1,9,1,9,1,10,1,10,1,10,1,10,5,
        10,203,8,10,10,10,12,10,206,9,10,1,10,3,10,209,8,10,3,10,211,8,10,
        1,10,1,10,1,11,1,11,1,11,1,11,1,12,1,12,5,12,221,8,12,10,12,12,12,
        224,9,12,1,12,1,12,1,13,1,13,1,13,1,13,1,13,1,13,3,13,234,8,13,1,
        14,1,14,1,14,1,14,3,14,240,8,14,1,14,1,14,3,14,244,8,14,1,14,1,14,
        1,14,1,14,3,14,250,8,14,1,14,1,14,1,15,1,15,1,15,1,15,4,15,258,8,
        15,11,15,12,15,259,1,15,1,15,1,16,1,16,1,16,1,16,1,16,1,16,1,16,
        1,16,1,17,1,17,1,17,1,17,1,17,1,17,1,17,1,17,5,17,280,8,17,10,17,
        12,17,283,9,17,1,17,1,17,3,17,287,8,17,1,18,1,18,1,18,1,18,1,19,
        1,19,1,19,1,19,1,19,1,20,1,20,1,20,5,20,301,8,20,10,20,12,20,304,
        9,20,1,21,1,21,1,21,5,21,309,8,21,10,21,12,21,312,9,21,1,22,1,22,
        1,22,5,22,317,8,22,10,22,12,22,320,9,22,1,23,1,23,1,23,5,23,325,
        8,23,10,23,12,23,328,9,23,1,24,1,24,1,24,5,24,333,8,24,10,24,12,
        24,336,9,24,1,25,1,25,1,25,5,25,341,8,25,10,25,12,25,344,9,25,1,
        26,1,26,1,26,5,26,349,8,26,10,26,12,26,352,9,26,1,27,1,27,1,27,5,
        27,357,8,27,10,27,12,27,360,9,27,1,28,1,28,1,28,5,28,365,8,28,10,
        28,12,28,368,9,28,1,29,1,29,1,29,5,29,373,8,29,10,29,12,29,376,9,
        29,1,30,5,30,379,8,30,10,30,12,30,382,9,30,1,30,1,30,1,31,1,31,1,
        31,1,31,1,31,3,31,391,8,31,1,31,5,31,394,8,31,10,31,12,31,397,9,
        31,1,32,1,32,1,32,1,32,3,32,403,8,32,1,32,1,32,1,33,1,33,1,33,1,
        33,1,33,5,33,412,8,33,10,33,12,33,415,9,33,1,33,3,33,418,8,33,3,
        33,420,8,33,1,33,1,33,1,34,1,34,1,34,1,34,1,34,1,34,5,34,430,8,34,
        10,34,12,34,433,9,34,1,34,3,34,436,8,34,3,34,438,8,34,1,34,1,34,
        1,35,1,35,1,35,1,35,5,35,446,8,35,10,35,12,35,449,9,35,1,35,1,35,
        1,36,1,36,1,36,0,0,37,0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,
        32,34,36,38,40,42,44,46,48,50,52,54,56,58,60,62,64,66,68,70,72,0,
        9,1,0,58,59,2,0,8,8,27,36,1,0,42,43,2,0,13,14,44,45,1,0,46,49,1,
        0,50,51,1,0,52,54,2,0,51,51,55,56,6,0,1,1,3,3,5,5,17,17,22,22,57,
        60,475,0,80,1,0,0,0,2,85,1,0,0,0,4,98,1,0,0,0,6,103,1,0,0,0,8,114,
        1,0,0,0,10,140,1,0,0,0,12,152,1,0,0,0,14,173,1,0,0,0,16,175,1,0,
        0,0,18,191,1,0,0,0,20,198,1,0,0,0,22,214,1,0,0,0,24,218,1,0,0,0,
        26,233,1,0,0,0,28,235,1,0,0,0,30,253,1,0,0,0,32,263,1,0,0,0,34,271,
        1,0,0,0,36,288,1,0,0,0,38,292,1,0,0,0,40,297,1,0,0,0,42,305,1,0,
        0,0,44,313,1,0,0,0,46,321,1,0,0,0,48,329,1,0,0,0,50,337,1,0,0,0,
        52,345,1,0,0,0,54,353,1,0,0,0,56,361,1,0,0,0,58,369,1,0,0,0,60,380,
        1,0,0,0,62,390,1,0,0,0,64,398,1,0,0,0,66,406,1,0,0,0,68,423,1,0,
        0,0,70,441,1,0,0,0,72,452,1,0,0,0,74,79,3,2,1,0,75,79,3,6,3,0,76,
        79,3,8,4,0,77,79,3,18,9,0,78,74,1,0,0,0,78,75,1,0,0,0,78,76,1,0,
        0,0,78,77,1,0,0,0,79,82,1,0,0,0,80,78,1,0,0,0,80,81,1,0,0,0,81,83,
        1,0,0,0,82,80,1,0,0,0,83,84,5,0,0,1,84,1,1,0,0,0,85,86,5,1,0,0,86,
        91,3,4,2,0,87,88,5,2,0,0,88,90,3,4,2,0,89,87,1,0,0,0,90,93,1,0,0,
        0,91,89,1,0,0,0,91,92,1,0,0,0,92,94,1,0,0,0,93,91,1,0,0,0,94,95,
        5,3,0,0,95,96,5,62,0,0,96,97,5,4,0,0,97,3,1,0,0,0,98,101,3,72,36,
        0,99,100,5,5,0,0,100,102,3,72,36,0,101,99,1,0,0,0,101,102,1,0,0,
        0,102,5,1,0,0,0,103,104,5,6,0,0,104,107,3,72,36,0,105,106,5,7,0,
        0,106,108,3,16,8,0,107,105,1,0,0,0,107,108,1,0,0,0,108,109,1,0,0,
        0,109,110,5,8,0,0,110,111,3,40,20,0,111,112,5,4,0,0,112,7,1,0,0,
        0,113,115,5,57,0,0,114,113,1,0,0,0,114,115,1,0,0,0,115,116,1,0,0,
        0,116,117,5,9,0,0,117,119,3,72,36,0,118,120,3,10,5,0,119,118,1,0,
        0,0,119,120,1,0,0,0,120,121,1,0,0,0,121,133,5,10,0,0,122,127,3,12,
        6,0,123,124,5,2,0,0,124,126,3,12,6,0,125,123,1,0,0,0,126,129,1,0,
        0,0,127,125,1,0,0,0,127,128,1,0,0,0,128,131,1,0,0,0,129,127,1,0,
        0,0,130,132,5,2,0,0,131,130,1,0,0,0,131,132,1,0,0,0,132,134,1,0,
        0,0,133,122,1,0,0,0,133,134,1,0,0,0,134,135,1,0,0,0,135,136,5,11,
        0,0,136,137,5,12,0,0,137,138,3,14,7,0,138,139,3,24,12,0,139,9,1,
        0,0,0,140,141,5,13,0,0,141,146,3,72,36,0,142,143,5,2,0,0,143,145,
        3,72,36,0,144,142,1,0,0,0,145,148,1,0,0,0,146,144,1,0,0,0,146,147,
        1,0,0,0,147,149,1,0,0,0,148,146,1,0,0,0,149,150,5,14,0,0,150,11,
        1,0,0,0,151,153,7,0,0,0,152,151,1,0,0,0,152,153,1,0,0,0,153,154,
        1,0,0,0,154,155,3,72,36,0,155,156,5,7,0,0,156,157,3,16,8,0,157,13,
        1,0,0,0,158,174,3,16,8,0,159,160,5,10,0,0,160,165,3,12,6,0,161,162,
        5,2,0,0,162,164,3,12,6,0,163,161,1,0,0,0,164,167,1,0,0,0,165,163,
        1,0,0,0,165,166,1,0,0,0,166,169,1,0,0,0,167,165,1,0,0,0,168,170,
        5,2,0,0,169,168,1,0,0,0,169,170,1,0,0,0,170,171,1,0,0,0,171,172,
        5,11,0,0,172,174,1,0,0,0,173,158,1,0,0,0,173,159,1,0,0,0,174,15,
        1,0,0,0,175,180,5,60,0,0,176,177,5,13,0,0,177,178,3,56,28,0,178,
        179,5,14,0,0,179,181,1,0,0,0,180,176,1,0,0,0,180,181,1,0,0,0,181,
        188,1,0,0,0,182,183,5,15,0,0,183,184,3,40,20,0,184,185,5,16,0,0,
        185,187,1,0,0,0,186,182,1,0,0,0,187,190,1,0,0,0,188,186,1,0,0,0,
        188,189,1,0,0,0,189,17,1,0,0,0,190,188,1,0,0,0,191,192,5,17,0,0,
        192,193,3,72,36,0,193,194,3,20,10,0,194,195,5,12,0,0,195,196,3,20,
        10,0,196,197,5,4,0,0,197,19,1,0,0,0,198,210,5,10,0,0,199,204,3,22,
        11,0,200,201,5,2,0,0,201,203,3,22,11,0,202,200,1,0,0,0,203,206,1,
        0,0,0,204,202,1,0,0,0,204,205,1,0,0,0,205,208,1,0,0,0,206,204,1,
        0,0,0,207,209,5,2,0,0,208,207,1,0,0,0,208,209,1,0,0,0,209,211,1,
        0,0,0,210,199,1,0,0,0,210,211,1,0,0,0,211,212,1,0,0,0,212,213,5,
        11,0,0,213,21,1,0,0,0,214,215,3,72,36,0,215,216,5,8,0,0,216,217,
        5,62,0,0,217,23,1,0,0,0,218,222,5,18,0,0,219,221,3,26,13,0,220,219,
        1,0,0,0,221,224,1,0,0,0,222,220,1,0,0,0,222,223,1,0,0,0,223,225,
        1,0,0,0,224,222,1,0,0,0,225,226,5,19,0,0,226,25,1,0,0,0,227,234,
        3,6,3,0,228,234,3,28,14,0,229,234,3,32,16,0,230,234,3,34,17,0,231,
        234,3,36,18,0,232,234,3,38,19,0,233,227,1,0,0,0,233,228,1,0,0,0,
        233,229,1,0,0,0,233,230,1,0,0,0,233,231,1,0,0,0,233,232,1,0,0,0,
        234,27,1,0,0,0,235,249,5,20,0,0,236,239,3,72,36,0,237,238,5,7,0,
        0,238,240,3,16,8,0,239,237,1,0,0,0,239,240,1,0,0,0,240,243,1,0,0,
        0,241,242,5,8,0,0,242,244,3,40,20,0,243,241,1,0,0,0,243,244,1,0,
        0,0,244,250,1,0,0,0,245,246,3,30,15,0,246,247,5,8,0,0,247,248,3,
        40,20,0,248,250,1,0,0,0,249,236,1,0,0,0,249,245,1,0,0,0,250,251,
        1,0,0,0,251,252,5,4,0,0,252,29,1,0,0,0,253,254,5,10,0,0,254,257,
        3,72,36,0,255,256,5,2,0,0,256,258,3,72,36,0,257,255,1,0,0,0,258,
        259,1,0,0,0,259,257,1,0,0,0,259,260,1,0,0,0,260,261,1,0,0,0,261,
        262,5,11,0,0,262,31,1,0,0,0,263,264,5,21,0,0,264,265,3,72,36,0,265,
        266,5,22,0,0,266,267,3,40,20,0,267,268,5,23,0,0,268,269,3,40,20,
        0,269,270,3,24,12,0,270,33,1,0,0,0,271,272,5,24,0,0,272,273,3,40,
        20,0,273,281,3,24,12,0,274,275,5,25,0,0,275,276,5,24,0,0,276,277,
        3,40,20,0,277,278,3,24,12,0,278,280,1,0,0,0,279,274,1,0,0,0,280,
        283,1,0,0,0,281,279,1,0,0,0,281,282,1,0,0,0,282,286,1,0,0,0,283,
        281,1,0,0,0,284,285,5,25,0,0,285,287,3,24,12,0,286,284,1,0,0,0,286,
        287,1,0,0,0,287,35,1,0,0,0,288,289,5,26,0,0,289,290,3,40,20,0,290,
        291,5,4,0,0,291,37,1,0,0,0,292,293,3,62,31,0,293,294,7,1,0,0,294,
        295,3,40,20,0,295,296,5,4,0,0,296,39,1,0,0,0,297,302,3,42,21,0,298,
        299,5,37,0,0,299,301,3,42,21,0,300,298,1,0,0,0,301,304,1,0,0,0,302,
        300,1,0,0,0,302,303,1,0,0,0,303,41,1,0,0,0,304,302,1,0,0,0,305,310,
        3,44,22,0,306,307,5,38,0,0,307,309,3,44,22,0,308,306,1,0,0,0,309,
        312,1,0,0,0,310,308,1,0,0,0,310,311,1,0,0,0,311,43,1,0,0,0,312,310,
        1,0,0,0,313,318,3,46,23,0,314,315,5,39,0,0,315,317,3,46,23,0,316,
        314,1,0,0,0,317,320,1,0,0,0,318,316,1,0,0,0,318,319,1,0,0,0,319,
        45,1,0,0,0,320,318,1,0,0,0,321,326,3,48,24,0,322,323,5,40,0,0,323,
        325,3,48,24,0,324,322,1,0,0,0,325,328,1,0,0,0,326,324,1,0,0,0,326,
        327,1,0,0,0,327,47,1,0,0,0,328,326,1,0,0,0,329,334,3,50,25,0,330,
        331,5,41,0,0,331,333,3,50,25,0,332,330,1,0,0,0,333,336,1,0,0,0,334,
        332,1,0,0,0,334,335,1,0,0,0,335,49,1,0,0,0,336,334,1,0,0,0,337,342,
        3,52,26,0,338,339,7,2,0,0,339,341,3,52,26,0,340,338,1,0,0,0,341,
        344,1,0,0,0,342,340,1,0,0,0,342,343,1,0,0,0,343,51,1,0,0,0,344,342,
        1,0,0,0,345,350,3,54,27,0,346,347,7,3,0,0,347,349,3,54,27,0,348,
        346,1,0,0,0,349,352,1,0,0,0,350,348,1,0,0,0,350,351,1,0,0,0,351,
        53,1,0,0,0,352,350,1,0,0,0,353,358,3,56,28,0,354,355,7,4,0,0,355,
        357,3,56,28,0,356,354,1,0,0,0,357,360,1,0,0,0,358,356,1,0,0,0,358,
        359,1,0,0,0,359,55,1,0,0,0,360,358,1,0,0,0,361,366,3,58,29,0,362,
        363,7,5,0,0,363,365,3,58,29,0,364,362,1,0,0,0,365,368,1,0,0,0,366,
        364,1,0,0,0,366,367,1,0,0,0,367,57,1,0,0,0,368,366,1,0,0,0,369,374,
        3,60,30,0,370,371,7,6,0,0,371,373,3,60,30,0,372,370,1,0,0,0,373,
        376,1,0,0,0,374,372,1,0,0,0,374,375,1,0,0,0,375,59,1,0,0,0,376,374,
        1,0,0,0,377,379,7,7,0,0,378,377,1,0,0,0,379,382,1,0,0,0,380,378,
        1,0,0,0,380,381,1,0,0,0,381,383,1,0,0,0,382,380,1,0,0,0,383,384,
        3,62,31,0,384,61,1,0,0,0,385,391,5,61,0,0,386,391,3,66,33,0,387,
        391,3,72,36,0,388,391,3,68,34,0,389,391,3,70,35,0,390,385,1,0,0,
        0,390,386,1,0,0,0,390,387,1,0,0,0,390,388,1,0,0,0,390,389,1,0,0,
        0,391,395,1,0,0,0,392,394,3,64,32,0,393,392,1,0,0,0,394,397,1,0,
        0,0,395,393,1,0,0,0,395,396,1,0,0,0,396,63,1,0,0,0,397,395,1,0,0,
        0,398,399,5,15,0,0,399,402,3,40,20,0,400,401,5,23,0,0,401,403,3,
        40,20,0,402,400,1,0,0,0,402,403,1,0,0,0,403,404,1,0,0,0,404,405,
        5,16,0,0,405,65,1,0,0,0,406,407,3,72,36,0,407,419,5,10,0,0,408,413,
        3,40,20,0,409,410,5,2,0,0,410,412,3,40,20,0,411,409,1,0,0,0,412,
        415,1,0,0,0,413,411,1,0,0,0,413,414,1,0,0,0,414,417,1,0,0,0,415,
        413,1,0,0,0,416,418,5,2,0,0,417,416,1,0,0,0,417,418,1,0,0,0,418,
        420,1,0,0,0,419,408,1,0,0,0,419,420,1,0,0,0,420,421,1,0,0,0,421,
        422,5,11,0,0,422,67,1,0,0,0,423,424,5,15,0,0,424,437,3,40,20,0,425,
        426,5,4,0,0,426,438,3,40,20,0,427,428,5,2,0,0,428,430,3,40,20,0,
        429,427,1,0,0,0,430,433,1,0,0,0,431,429,1,0,0,0,431,432,1,0,0,0,
        432,435,1,0,0,0,433,431,1,0,0,0,434,436,5,2,0,0,435,434,1,0,0,0,
        435,436,1,0,0,0,436,438,1,0,0,0,437,425,1,0,0,0,437,431,1,0,0,0,
        438,439,1,0,0,0,439,440,5,16,0,0,440,69,1,0,0,0,441,442,5,10,0,0,
        442,447,3,40,20,0,443,444,5,2,0,0,444,446,3,40,20,0,445,443,1,0,
        0,0,446,449,1,0,0,0,447,445,1,0,0,0,447,448,1,0,0,0,448,450,1,0,
        0,0,449,447,1,0,0,0,450,451,5,11,0,0,451,71,1,0,0,0,452,453,7,8,
        0,0,453,73,1,0,0,0,49,78,80,91,101,107,114,119,127,131,133,146,152,
        165,169,173,180,188,204,208,210,222,233,239,243,249,259,281,286,
        302,310,318,326,334,342,350,358,366,374,380,390,395,402,413,417,
        419,431,435,437,447
    ]

class CircuitParser ( Parser ):

    grammarFileName = "Circuit.g4"

    atn = ATNDeserializer().deserialize(serializedATN())

    decisionsToDFA = [ DFA(ds, i) for i, ds in enumerate(atn.decisionToState) ]

    sharedContextCache = PredictionContextCache()

    literalNames = [ "<INVALID>", "'import'", "','", "'from'", "';'", "'as'", 
                     "'const'", "':'", "'='", "'fn'", "'('", "')'", "'->'", 
                     "'<'", "'>'", "'['", "']'", "'test'", "'{'", "'}'", 
                     "'let'", "'for'", "'in'", "'..'", "'if'", "'else'", 
                     "'return'", "'^='", "'&='", "'|='", "'<<='", "'>>='", 
                     "'<<<='", "'>>>='", "'+='", "'-='", "'*='", "'||'", 
                     "'&&'", "'|'", "'^'", "'&'", "'=='", "'!='", "'<='", 
                     "'>='", "'<<'", "'>>'", "'<<<'", "'>>>'", "'+'", "'-'", 
                     "'*'", "'/'", "'%'", "'~'", "'!'", "'export'", "'public'", 
                     "'secret'", "<INVALID>", "<INVALID>", "<INVALID>", 
                     "<INVALID>", "<INVALID>", "<INVALID>", "'/*'" ]

    symbolicNames = [ "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "EXPORT", "PUBLIC", "SECRET", "NAME", 
                      "NUMBER", "STRING", "SPACE", "LINE_COMMENT", "BLOCK_COMMENT", 
                      "OPEN_COMMENT", "STRAY" ]

    RULE_module = 0
    RULE_importItem = 1
    RULE_importName = 2
    RULE_constant = 3
    RULE_function = 4
    RULE_generics = 5
    RULE_parameter = 6
    RULE_results = 7
    RULE_typeName = 8
    RULE_testItem = 9
    RULE_portValues = 10
    RULE_portValue = 11
    RULE_block = 12
    RULE_statement = 13
    RULE_declaration = 14
    RULE_unpacked = 15
    RULE_loop = 16
    RULE_conditional = 17
    RULE_returnStatement = 18
    RULE_assignment = 19
    RULE_expression = 20
    RULE_conjunction = 21
    RULE_bitOr = 22
    RULE_bitXor = 23
    RULE_bitAnd = 24
    RULE_equality = 25
    RULE_comparison = 26
    RULE_shift = 27
    RULE_additive = 28
    RULE_multiplicative = 29
    RULE_unary = 30
    RULE_postfix = 31
    RULE_subscript = 32
    RULE_call = 33
    RULE_array = 34
    RULE_group = 35
    RULE_name = 36

    ruleNames =  [ "module", "importItem", "importName", "constant", "function", 
                   "generics", "parameter", "results", "typeName", "testItem", 
                   "portValues", "portValue", "block", "statement", "declaration", 
                   "unpacked", "loop", "conditional", "returnStatement", 
                   "assignment", "expression", "conjunction", "bitOr", "bitXor", 
                   "bitAnd", "equality", "comparison", "shift", "additive", 
                   "multiplicative", "unary", "postfix", "subscript", "call", 
                   "array", "group", "name" ]

    EOF = Token.EOF
    T__0=1
    T__1=2
    T__2=3
    T__3=4
    T__4=5
    T__5=6
    T__6=7
    T__7=8
    T__8=9
    T__9=10
    T__10=11
    T__11=12
    T__12=13
    T__13=14
    T__14=15
    T__15=16
    T__16=17
    T__17=18
    T__18=19
    T__19=20
    T__20=21
    T__21=22
    T__22=23
    T__23=24
    T__24=25
    T__25=26
    T__26=27
    T__27=28
    T__28=29
    T__29=30
    T__30=31
    T__31=32
    T__32=33
    T__33=34
    T__34=35
    T__35=36
    T__36=37
    T__37=38
    T__38=39
    T__39=40
    T__40=41
    T__41=42
    T__42=43
    T__43=44
    T__44=45
    T__45=46
    T__46=47
    T__47=48
    T__48=49
    T__49=50
    T__50=51
    T__51=52
    T__52=53
    T__53=54
    T__54=55
    T__55=56
    EXPORT=57
    PUBLIC=58
    SECRET=59
    NAME=60
    NUMBER=61
    STRING=62
    SPACE=63
    LINE_COMMENT=64
    BLOCK_COMMENT=65
    OPEN_COMMENT=66
    STRAY=67

    def __init__(self, input:TokenStream, output:TextIO = sys.stdout):
        super().__init__(input, output)
        self.checkVersion("4.13.2")
        self._interp = ParserATNSimulator(self, self.atn, self.decisionsToDFA, self.sharedContextCache)
        self._predicates = None




    class ModuleContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def EOF(self):
            return self.getToken(CircuitParser.EOF, 0)

        def importItem(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ImportItemContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ImportItemContext,i)


        def constant(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ConstantContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ConstantContext,i)


        def function(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.FunctionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.FunctionContext,i)


        def testItem(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.TestItemContext)
            else:
                return self.getTypedRuleContext(CircuitParser.TestItemContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_module




    def module(self):

        localctx = CircuitParser.ModuleContext(self, self._ctx, self.state)
        self.enterRule(localctx, 0, self.RULE_module)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 80
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 144115188075987522) != 0):
                self.state = 78
                self._errHandler.sync(self)
                token = self._input.LA(1)
                if token in [1]:
                    self.state = 74
                    self.importItem()
                    pass
                elif token in [6]:
                    self.state = 75
                    self.constant()
                    pass
                elif token in [9, 57]:
                    self.state = 76
                    self.function()
                    pass
                elif token in [17]:
                    self.state = 77
                    self.testItem()
                    pass
                else:
                    raise NoViableAltException(self)

                self.state = 82
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 83
            self.match(CircuitParser.EOF)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ImportItemContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def importName(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ImportNameContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ImportNameContext,i)


        def STRING(self):
            return self.getToken(CircuitParser.STRING, 0)

        def getRuleIndex(self):
            return CircuitParser.RULE_importItem




    def importItem(self):

        localctx = CircuitParser.ImportItemContext(self, self._ctx, self.state)
        self.enterRule(localctx, 2, self.RULE_importItem)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 85
            self.match(CircuitParser.T__0)
            self.state = 86
            self.importName()
            self.state = 91
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 87
                self.match(CircuitParser.T__1)
                self.state = 88
                self.importName()
                self.state = 93
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 94
            self.match(CircuitParser.T__2)
            self.state = 95
            self.match(CircuitParser.STRING)
            self.state = 96
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ImportNameContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.NameContext)
            else:
                return self.getTypedRuleContext(CircuitParser.NameContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_importName




    def importName(self):

        localctx = CircuitParser.ImportNameContext(self, self._ctx, self.state)
        self.enterRule(localctx, 4, self.RULE_importName)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 98
            self.name()
            self.state = 101
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==5:
                self.state = 99
                self.match(CircuitParser.T__4)
                self.state = 100
                self.name()


        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ConstantContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def typeName(self):
            return self.getTypedRuleContext(CircuitParser.TypeNameContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_constant




    def constant(self):

        localctx = CircuitParser.ConstantContext(self, self._ctx, self.state)
        self.enterRule(localctx, 6, self.RULE_constant)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 103
            self.match(CircuitParser.T__5)
            self.state = 104
            self.name()
            self.state = 107
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==7:
                self.state = 105
                self.match(CircuitParser.T__6)
                self.state = 106
                self.typeName()


            self.state = 109
            self.match(CircuitParser.T__7)
            self.state = 110
            self.expression()
            self.state = 111
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class FunctionContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def results(self):
            return self.getTypedRuleContext(CircuitParser.ResultsContext,0)


        def block(self):
            return self.getTypedRuleContext(CircuitParser.BlockContext,0)


        def EXPORT(self):
            return self.getToken(CircuitParser.EXPORT, 0)

        def generics(self):
            return self.getTypedRuleContext(CircuitParser.GenericsContext,0)


        def parameter(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ParameterContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ParameterContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_function




    def function(self):

        localctx = CircuitParser.FunctionContext(self, self._ctx, self.state)
        self.enterRule(localctx, 8, self.RULE_function)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 114
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==57:
                self.state = 113
                self.match(CircuitParser.EXPORT)


            self.state = 116
            self.match(CircuitParser.T__8)
            self.state = 117
            self.name()
            self.state = 119
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==13:
                self.state = 118
                self.generics()


            self.state = 121
            self.match(CircuitParser.T__9)
            self.state = 133
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & 2161727821142163498) != 0):
                self.state = 122
                self.parameter()
                self.state = 127
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,7,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 123
                        self.match(CircuitParser.T__1)
                        self.state = 124
                        self.parameter() 
                    self.state = 129
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,7,self._ctx)

                self.state = 131
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 130
                    self.match(CircuitParser.T__1)




            self.state = 135
            self.match(CircuitParser.T__10)
            self.state = 136
            self.match(CircuitParser.T__11)
            self.state = 137
            self.results()
            self.state = 138
            self.block()
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class GenericsContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.NameContext)
            else:
                return self.getTypedRuleContext(CircuitParser.NameContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_generics




    def generics(self):

        localctx = CircuitParser.GenericsContext(self, self._ctx, self.state)
        self.enterRule(localctx, 10, self.RULE_generics)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 140
            self.match(CircuitParser.T__12)
            self.state = 141
            self.name()
            self.state = 146
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 142
                self.match(CircuitParser.T__1)
                self.state = 143
                self.name()
                self.state = 148
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 149
            self.match(CircuitParser.T__13)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ParameterContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser
            self.secrecy = None # Token

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def typeName(self):
            return self.getTypedRuleContext(CircuitParser.TypeNameContext,0)


        def SECRET(self):
            return self.getToken(CircuitParser.SECRET, 0)

        def PUBLIC(self):
            return self.getToken(CircuitParser.PUBLIC, 0)

        def getRuleIndex(self):
            return CircuitParser.RULE_parameter




    def parameter(self):

        localctx = CircuitParser.ParameterContext(self, self._ctx, self.state)
        self.enterRule(localctx, 12, self.RULE_parameter)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 152
            self._errHandler.sync(self)
            la_ = self._interp.adaptivePredict(self._input,11,self._ctx)
            if la_ == 1:
                self.state = 151
                localctx.secrecy = self._input.LT(1)
                _la = self._input.LA(1)
                if not(_la==58 or _la==59):
                    localctx.secrecy = self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()


            self.state = 154
            self.name()
            self.state = 155
            self.match(CircuitParser.T__6)
            self.state = 156
            self.typeName()
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ResultsContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def typeName(self):
            return self.getTypedRuleContext(CircuitParser.TypeNameContext,0)


        def parameter(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ParameterContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ParameterContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_results




    def results(self):

        localctx = CircuitParser.ResultsContext(self, self._ctx, self.state)
        self.enterRule(localctx, 14, self.RULE_results)
        self._la = 0 # Token type
        try:
            self.state = 173
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [60]:
                self.enterOuterAlt(localctx, 1)
                self.state = 158
                self.typeName()
                pass
            elif token in [10]:
                self.enterOuterAlt(localctx, 2)
                self.state = 159
                self.match(CircuitParser.T__9)
                self.state = 160
                self.parameter()
                self.state = 165
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,12,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 161
                        self.match(CircuitParser.T__1)
                        self.state = 162
                        self.parameter() 
                    self.state = 167
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,12,self._ctx)

                self.state = 169
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 168
                    self.match(CircuitParser.T__1)


                self.state = 171
                self.match(CircuitParser.T__10)
                pass
            else:
                raise NoViableAltException(self)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class TypeNameContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def NAME(self):
            return self.getToken(CircuitParser.NAME, 0)

        def additive(self):
            return self.getTypedRuleContext(CircuitParser.AdditiveContext,0)


        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_typeName




    def typeName(self):

        localctx = CircuitParser.TypeNameContext(self, self._ctx, self.state)
        self.enterRule(localctx, 16, self.RULE_typeName)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 175
            self.match(CircuitParser.NAME)
            self.state = 180
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==13:
                self.state = 176
                self.match(CircuitParser.T__12)
                self.state = 177
                self.additive()
                self.state = 178
                self.match(CircuitParser.T__13)


            self.state = 188
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==15:
                self.state = 182
                self.match(CircuitParser.T__14)
                self.state = 183
                self.expression()
                self.state = 184
                self.match(CircuitParser.T__15)
                self.state = 190
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class TestItemContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def portValues(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.PortValuesContext)
            else:
                return self.getTypedRuleContext(CircuitParser.PortValuesContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_testItem




    def testItem(self):

        localctx = CircuitParser.TestItemContext(self, self._ctx, self.state)
        self.enterRule(localctx, 18, self.RULE_testItem)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 191
            self.match(CircuitParser.T__16)
            self.state = 192
            self.name()
            self.state = 193
            self.portValues()
            self.state = 194
            self.match(CircuitParser.T__11)
            self.state = 195
            self.portValues()
            self.state = 196
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class PortValuesContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def portValue(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.PortValueContext)
            else:
                return self.getTypedRuleContext(CircuitParser.PortValueContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_portValues




    def portValues(self):

        localctx = CircuitParser.PortValuesContext(self, self._ctx, self.state)
        self.enterRule(localctx, 20, self.RULE_portValues)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 198
            self.match(CircuitParser.T__9)
            self.state = 210
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & 2161727821142163498) != 0):
                self.state = 199
                self.portValue()
                self.state = 204
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,17,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 200
                        self.match(CircuitParser.T__1)
                        self.state = 201
                        self.portValue() 
                    self.state = 206
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,17,self._ctx)

                self.state = 208
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 207
                    self.match(CircuitParser.T__1)




            self.state = 212
            self.match(CircuitParser.T__10)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class PortValueContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def STRING(self):
            return self.getToken(CircuitParser.STRING, 0)

        def getRuleIndex(self):
            return CircuitParser.RULE_portValue




    def portValue(self):

        localctx = CircuitParser.PortValueContext(self, self._ctx, self.state)
        self.enterRule(localctx, 22, self.RULE_portValue)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 214
            self.name()
            self.state = 215
            self.match(CircuitParser.T__7)
            self.state = 216
            self.match(CircuitParser.STRING)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class BlockContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def statement(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.StatementContext)
            else:
                return self.getTypedRuleContext(CircuitParser.StatementContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_block




    def block(self):

        localctx = CircuitParser.BlockContext(self, self._ctx, self.state)
        self.enterRule(localctx, 24, self.RULE_block)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 218
            self.match(CircuitParser.T__17)
            self.state = 222
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 4467570830442923114) != 0):
                self.state = 219
                self.statement()
                self.state = 224
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 225
            self.match(CircuitParser.T__18)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class StatementContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def constant(self):
            return self.getTypedRuleContext(CircuitParser.ConstantContext,0)


        def declaration(self):
            return self.getTypedRuleContext(CircuitParser.DeclarationContext,0)


        def loop(self):
            return self.getTypedRuleContext(CircuitParser.LoopContext,0)


        def conditional(self):
            return self.getTypedRuleContext(CircuitParser.ConditionalContext,0)


        def returnStatement(self):
            return self.getTypedRuleContext(CircuitParser.ReturnStatementContext,0)


        def assignment(self):
            return self.getTypedRuleContext(CircuitParser.AssignmentContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_statement




    def statement(self):

        localctx = CircuitParser.StatementContext(self, self._ctx, self.state)
        self.enterRule(localctx, 26, self.RULE_statement)
        try:
            self.state = 233
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [6]:
                self.enterOuterAlt(localctx, 1)
                self.state = 227
                self.constant()
                pass
            elif token in [20]:
                self.enterOuterAlt(localctx, 2)
                self.state = 228
                self.declaration()
                pass
            elif token in [21]:
                self.enterOuterAlt(localctx, 3)
                self.state = 229
                self.loop()
                pass
            elif token in [24]:
                self.enterOuterAlt(localctx, 4)
                self.state = 230
                self.conditional()
                pass
            elif token in [26]:
                self.enterOuterAlt(localctx, 5)
                self.state = 231
                self.returnStatement()
                pass
            elif token in [1, 3, 5, 10, 15, 17, 22, 57, 58, 59, 60, 61]:
                self.enterOuterAlt(localctx, 6)
                self.state = 232
                self.assignment()
                pass
            else:
                raise NoViableAltException(self)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class DeclarationContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def unpacked(self):
            return self.getTypedRuleContext(CircuitParser.UnpackedContext,0)


        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def typeName(self):
            return self.getTypedRuleContext(CircuitParser.TypeNameContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_declaration




    def declaration(self):

        localctx = CircuitParser.DeclarationContext(self, self._ctx, self.state)
        self.enterRule(localctx, 28, self.RULE_declaration)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 235
            self.match(CircuitParser.T__19)
            self.state = 249
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [1, 3, 5, 17, 22, 57, 58, 59, 60]:
                self.state = 236
                self.name()
                self.state = 239
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==7:
                    self.state = 237
                    self.match(CircuitParser.T__6)
                    self.state = 238
                    self.typeName()


                self.state = 243
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==8:
                    self.state = 241
                    self.match(CircuitParser.T__7)
                    self.state = 242
                    self.expression()


                pass
            elif token in [10]:
                self.state = 245
                self.unpacked()
                self.state = 246
                self.match(CircuitParser.T__7)
                self.state = 247
                self.expression()
                pass
            else:
                raise NoViableAltException(self)

            self.state = 251
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class UnpackedContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.NameContext)
            else:
                return self.getTypedRuleContext(CircuitParser.NameContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_unpacked




    def unpacked(self):

        localctx = CircuitParser.UnpackedContext(self, self._ctx, self.state)
        self.enterRule(localctx, 30, self.RULE_unpacked)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 253
            self.match(CircuitParser.T__9)
            self.state = 254
            self.name()
            self.state = 257 
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while True:
                self.state = 255
                self.match(CircuitParser.T__1)
                self.state = 256
                self.name()
                self.state = 259 
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if not (_la==2):
                    break

            self.state = 261
            self.match(CircuitParser.T__10)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class LoopContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def block(self):
            return self.getTypedRuleContext(CircuitParser.BlockContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_loop




    def loop(self):

        localctx = CircuitParser.LoopContext(self, self._ctx, self.state)
        self.enterRule(localctx, 32, self.RULE_loop)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 263
            self.match(CircuitParser.T__20)
            self.state = 264
            self.name()
            self.state = 265
            self.match(CircuitParser.T__21)
            self.state = 266
            self.expression()
            self.state = 267
            self.match(CircuitParser.T__22)
            self.state = 268
            self.expression()
            self.state = 269
            self.block()
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ConditionalContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def block(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.BlockContext)
            else:
                return self.getTypedRuleContext(CircuitParser.BlockContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_conditional




    def conditional(self):

        localctx = CircuitParser.ConditionalContext(self, self._ctx, self.state)
        self.enterRule(localctx, 34, self.RULE_conditional)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 271
            self.match(CircuitParser.T__23)
            self.state = 272
            self.expression()
            self.state = 273
            self.block()
            self.state = 281
            self._errHandler.sync(self)
            _alt = self._interp.adaptivePredict(self._input,26,self._ctx)
            while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                if _alt==1:
                    self.state = 274
                    self.match(CircuitParser.T__24)
                    self.state = 275
                    self.match(CircuitParser.T__23)
                    self.state = 276
                    self.expression()
                    self.state = 277
                    self.block() 
                self.state = 283
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,26,self._ctx)

            self.state = 286
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==25:
                self.state = 284
                self.match(CircuitParser.T__24)
                self.state = 285
                self.block()


        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ReturnStatementContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_returnStatement




    def returnStatement(self):

        localctx = CircuitParser.ReturnStatementContext(self, self._ctx, self.state)
        self.enterRule(localctx, 36, self.RULE_returnStatement)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 288
            self.match(CircuitParser.T__25)
            self.state = 289
            self.expression()
            self.state = 290
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class AssignmentContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser
            self.operator = None # Token

        def postfix(self):
            return self.getTypedRuleContext(CircuitParser.PostfixContext,0)


        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_assignment




    def assignment(self):

        localctx = CircuitParser.AssignmentContext(self, self._ctx, self.state)
        self.enterRule(localctx, 38, self.RULE_assignment)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 292
            self.postfix()
            self.state = 293
            localctx.operator = self._input.LT(1)
            _la = self._input.LA(1)
            if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 137304736000) != 0)):
                localctx.operator = self._errHandler.recoverInline(self)
            else:
                self._errHandler.reportMatch(self)
                self.consume()
            self.state = 294
            self.expression()
            self.state = 295
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ExpressionContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def conjunction(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ConjunctionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ConjunctionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_expression




    def expression(self):

        localctx = CircuitParser.ExpressionContext(self, self._ctx, self.state)
        self.enterRule(localctx, 40, self.RULE_expression)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 297
            self.conjunction()
            self.state = 302
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==37:
                self.state = 298
                self.match(CircuitParser.T__36)
                self.state = 299
                self.conjunction()
                self.state = 304
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ConjunctionContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def bitOr(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.BitOrContext)
            else:
                return self.getTypedRuleContext(CircuitParser.BitOrContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_conjunction




    def conjunction(self):

        localctx = CircuitParser.ConjunctionContext(self, self._ctx, self.state)
        self.enterRule(localctx, 42, self.RULE_conjunction)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 305
            self.bitOr()
            self.state = 310
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==38:
                self.state = 306
                self.match(CircuitParser.T__37)
                self.state = 307
                self.bitOr()
                self.state = 312
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class BitOrContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def bitXor(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.BitXorContext)
            else:
                return self.getTypedRuleContext(CircuitParser.BitXorContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_bitOr




    def bitOr(self):

        localctx = CircuitParser.BitOrContext(self, self._ctx, self.state)
        self.enterRule(localctx, 44, self.RULE_bitOr)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 313
            self.bitXor()
            self.state = 318
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==39:
                self.state = 314
                self.match(CircuitParser.T__38)
                self.state = 315
                self.bitXor()
                self.state = 320
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class BitXorContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def bitAnd(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.BitAndContext)
            else:
                return self.getTypedRuleContext(CircuitParser.BitAndContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_bitXor




    def bitXor(self):

        localctx = CircuitParser.BitXorContext(self, self._ctx, self.state)
        self.enterRule(localctx, 46, self.RULE_bitXor)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 321
            self.bitAnd()
            self.state = 326
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==40:
                self.state = 322
                self.match(CircuitParser.T__39)
                self.state = 323
                self.bitAnd()
                self.state = 328
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class BitAndContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def equality(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.EqualityContext)
            else:
                return self.getTypedRuleContext(CircuitParser.EqualityContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_bitAnd




    def bitAnd(self):

        localctx = CircuitParser.BitAndContext(self, self._ctx, self.state)
        self.enterRule(localctx, 48, self.RULE_bitAnd)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 329
            self.equality()
            self.state = 334
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==41:
                self.state = 330
                self.match(CircuitParser.T__40)
                self.state = 331
                self.equality()
                self.state = 336
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class EqualityContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def comparison(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ComparisonContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ComparisonContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_equality




    def equality(self):

        localctx = CircuitParser.EqualityContext(self, self._ctx, self.state)
        self.enterRule(localctx, 50, self.RULE_equality)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 337
            self.comparison()
            self.state = 342
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==42 or _la==43:
                self.state = 338
                _la = self._input.LA(1)
                if not(_la==42 or _la==43):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 339
                self.comparison()
                self.state = 344
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ComparisonContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def shift(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ShiftContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ShiftContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_comparison




    def comparison(self):

        localctx = CircuitParser.ComparisonContext(self, self._ctx, self.state)
        self.enterRule(localctx, 52, self.RULE_comparison)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 345
            self.shift()
            self.state = 350
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 52776558157824) != 0):
                self.state = 346
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 52776558157824) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 347
                self.shift()
                self.state = 352
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ShiftContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def additive(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.AdditiveContext)
            else:
                return self.getTypedRuleContext(CircuitParser.AdditiveContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_shift




    def shift(self):

        localctx = CircuitParser.ShiftContext(self, self._ctx, self.state)
        self.enterRule(localctx, 54, self.RULE_shift)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 353
            self.additive()
            self.state = 358
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 1055531162664960) != 0):
                self.state = 354
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 1055531162664960) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 355
                self.additive()
                self.state = 360
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class AdditiveContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def multiplicative(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.MultiplicativeContext)
            else:
                return self.getTypedRuleContext(CircuitParser.MultiplicativeContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_additive




    def additive(self):

        localctx = CircuitParser.AdditiveContext(self, self._ctx, self.state)
        self.enterRule(localctx, 56, self.RULE_additive)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 361
            self.multiplicative()
            self.state = 366
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==50 or _la==51:
                self.state = 362
                _la = self._input.LA(1)
                if not(_la==50 or _la==51):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 363
                self.multiplicative()
                self.state = 368
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class MultiplicativeContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def unary(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.UnaryContext)
            else:
                return self.getTypedRuleContext(CircuitParser.UnaryContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_multiplicative




    def multiplicative(self):

        localctx = CircuitParser.MultiplicativeContext(self, self._ctx, self.state)
        self.enterRule(localctx, 58, self.RULE_multiplicative)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 369
            self.unary()
            self.state = 374
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 31525197391593472) != 0):
                self.state = 370
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 31525197391593472) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 371
                self.unary()
                self.state = 376
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class UnaryContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def postfix(self):
            return self.getTypedRuleContext(CircuitParser.PostfixContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_unary




    def unary(self):

        localctx = CircuitParser.UnaryContext(self, self._ctx, self.state)
        self.enterRule(localctx, 60, self.RULE_unary)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 380
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 110338190870577152) != 0):
                self.state = 377
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 110338190870577152) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 382
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 383
            self.postfix()
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class PostfixContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def NUMBER(self):
            return self.getToken(CircuitParser.NUMBER, 0)

        def call(self):
            return self.getTypedRuleContext(CircuitParser.CallContext,0)


        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def array(self):
            return self.getTypedRuleContext(CircuitParser.ArrayContext,0)


        def group(self):
            return self.getTypedRuleContext(CircuitParser.GroupContext,0)


        def subscript(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.SubscriptContext)
            else:
                return self.getTypedRuleContext(CircuitParser.SubscriptContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_postfix




    def postfix(self):

        localctx = CircuitParser.PostfixContext(self, self._ctx, self.state)
        self.enterRule(localctx, 62, self.RULE_postfix)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 390
            self._errHandler.sync(self)
            la_ = self._interp.adaptivePredict(self._input,39,self._ctx)
            if la_ == 1:
                self.state = 385
                self.match(CircuitParser.NUMBER)
                pass

            elif la_ == 2:
                self.state = 386
                self.call()
                pass

            elif la_ == 3:
                self.state = 387
                self.name()
                pass

            elif la_ == 4:
                self.state = 388
                self.array()
                pass

            elif la_ == 5:
                self.state = 389
                self.group()
                pass


            self.state = 395
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==15:
                self.state = 392
                self.subscript()
                self.state = 397
                self._errHandler.sync(self)
                _la = self._input.LA(1)

        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class SubscriptContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_subscript




    def subscript(self):

        localctx = CircuitParser.SubscriptContext(self, self._ctx, self.state)
        self.enterRule(localctx, 64, self.RULE_subscript)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 398
            self.match(CircuitParser.T__14)
            self.state = 399
            self.expression()
            self.state = 402
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==23:
                self.state = 400
                self.match(CircuitParser.T__22)
                self.state = 401
                self.expression()


            self.state = 404
            self.match(CircuitParser.T__15)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class CallContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_call




    def call(self):

        localctx = CircuitParser.CallContext(self, self._ctx, self.state)
        self.enterRule(localctx, 66, self.RULE_call)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 406
            self.name()
            self.state = 407
            self.match(CircuitParser.T__9)
            self.state = 419
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & 4577909021226468394) != 0):
                self.state = 408
                self.expression()
                self.state = 413
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,42,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 409
                        self.match(CircuitParser.T__1)
                        self.state = 410
                        self.expression() 
                    self.state = 415
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,42,self._ctx)

                self.state = 417
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 416
                    self.match(CircuitParser.T__1)




            self.state = 421
            self.match(CircuitParser.T__10)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ArrayContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser
            self.repeated = None # Token

        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_array




    def array(self):

        localctx = CircuitParser.ArrayContext(self, self._ctx, self.state)
        self.enterRule(localctx, 68, self.RULE_array)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 423
            self.match(CircuitParser.T__14)
            self.state = 424
            self.expression()
            self.state = 437
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [4]:
                self.state = 425
                localctx.repeated = self.match(CircuitParser.T__3)
                self.state = 426
                self.expression()
                pass
            elif token in [2, 16]:
                self.state = 431
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,45,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 427
                        self.match(CircuitParser.T__1)
                        self.state = 428
                        self.expression() 
                    self.state = 433
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,45,self._ctx)

                self.state = 435
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 434
                    self.match(CircuitParser.T__1)


                pass
            else:
                raise NoViableAltException(self)

            self.state = 439
            self.match(CircuitParser.T__15)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class GroupContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def expression(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.ExpressionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.ExpressionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_group




    def group(self):

        localctx = CircuitParser.GroupContext(self, self._ctx, self.state)
        self.enterRule(localctx, 70, self.RULE_group)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 441
            self.match(CircuitParser.T__9)
            self.state = 442
            self.expression()
            self.state = 447
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 443
                self.match(CircuitParser.T__1)
                self.state = 444
                self.expression()
                self.state = 449
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 450
            self.match(CircuitParser.T__10)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class NameContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def NAME(self):
            return self.getToken(CircuitParser.NAME, 0)

        def EXPORT(self):
            return self.getToken(CircuitParser.EXPORT, 0)

        def PUBLIC(self):
            return self.getToken(CircuitParser.PUBLIC, 0)

        def SECRET(self):
            return self.getToken(CircuitParser.SECRET, 0)

        def getRuleIndex(self):
            return CircuitParser.RULE_name




    def name(self):

        localctx = CircuitParser.NameContext(self, self._ctx, self.state)
        self.enterRule(localctx, 72, self.RULE_name)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 452
            _la = self._input.LA(1)
            if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 2161727821142163498) != 0)):
                self._errHandler.recoverInline(self)
            else:
                self._errHandler.reportMatch(self)
                self.consume()
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx





