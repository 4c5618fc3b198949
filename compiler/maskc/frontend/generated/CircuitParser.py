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
        4,1,71,507,2,0,7,0,2,1,7,1,2,2,7,2,2,3,7,3,2,4,7,4,2,5,7,5,2,6,7,
        6,2,7,7,7,2,8,7,8,2,9,7,9,2,10,7,10,2,11,7,11,2,12,7,12,2,13,7,13,
        2,14,7,14,2,15,7,15,2,16,7,16,2,17,7,17,2,18,7,18,2,19,7,19,2,20,
        7,20,2,21,7,21,2,22,7,22,2,23,7,23,2,24,7,24,2,25,7,25,2,26,7,26,
        2,27,7,27,2,28,7,28,2,29,7,29,2,30,7,30,2,31,7,31,2,32,7,32,2,33,
        7,33,2,34,7,34,2,35,7,35,2,36,7,36,2,37,7,37,2,38,7,38,2,39,7,39,
        2,40,7,40,1,0,1,0,1,0,1,0,1,0,1,0,5,0,89,8,0,10,0,12,0,92,9,0,1,
        0,1,0,1,1,1,1,1,1,1,1,5,1,100,8,1,10,1,12,1,103,9,1,1,1,1,1,1,1,
        1,1,1,2,1,2,1,2,3,2,112,8,2,1,3,1,3,1,3,1,3,3,3,118,8,3,1,3,1,3,
        1,3,1,3,1,4,1,4,1,4,1,4,1,4,1,4,1,5,3,5,131,8,5,1,5,1,5,1,5,3,5,
        136,8,5,1,5,1,5,1,5,1,5,5,5,142,8,5,10,5,12,5,145,9,5,1,5,3,5,148,
        8,5,3,5,150,8,5,1,5,1,5,1,5,1,5,1,5,1,6,1,6,1,6,1,6,5,6,161,8,6,
        10,6,12,6,164,9,6,1,6,1,6,1,7,3,7,169,8,7,1,7,1,7,1,7,1,7,1,8,1,
        8,1,8,1,8,1,8,5,8,180,8,8,10,8,12,8,183,9,8,1,8,3,8,186,8,8,1,8,
        1,8,3,8,190,8,8,1,9,1,9,1,9,1,9,1,9,3,9,197,8,9,1,9,1,9,1,9,1,9,
        5,9,203,8,9,10,9,12,9,206,9,9,1,10,1,10,1,10,1,10,1,10,1,10,1,10,
        1,11,1,11,1,11,1,11,5,11,219,8,11,10,11,12,11,222,9,11,1,11,3,11,
        225,8,11,3,11,227,8,11,1,11,1,11,1,12,1,12,1,12,1,12,1,13,1,13,1,
        13,1,13,1,13,1,13,5,13,241,8,13,10,13,12,13,244,9,13,1,13,1,13,3,
        13,248,8,13,1,13,1,13,1,13,1,13,1,14,1,14,5,14,256,8,14,10,14,12,
        14,259,9,14,1,14,1,14,1,15,1,15,1,15,1,15,1,15,1,15,3,15,269,8,15,
        1,16,1,16,1,16,1,16,3,16,275,8,16,1,16,1,16,3,16,279,8,16,1,16,1,
        16,1,16,1,16,3,16,285,8,16,1,16,1,16,1,17,1,17,1,17,1,17,4,17,293,
        8,17,11,17,12,17,294,1,17,1,17,1,18,1,18,1,18,1,18,1,18,1,18,1,18,
        1,18,1,19,1,19,1,19,1,19,1,19,1,19,1,19,1,19,5,19,315,8,19,10,19,
        12,19,318,9,19,1,19,1,19,3,19,322,8,19,1,20,1,20,1,20,1,20,1,21,
        1,21,1,21,1,21,1,21,1,22,1,22,1,22,5,22,336,8,22,10,22,12,22,339,
        9,22,1,23,1,23,1,23,5,23,344,8,23,10,23,12,23,347,9,23,1,24,1,24,
        1,24,5,24,352,8,24,10,24,12,24,355,9,24,1,25,1,25,1,25,5,25,360,
        8,25,10,25,12,25,363,9,25,1,26,1,26,1,26,5,26,368,8,26,10,26,12,
        26,371,9,26,1,27,1,27,1,27,5,27,376,8,27,10,27,12,27,379,9,27,1,
        28,1,28,1,28,5,28,384,8,28,10,28,12,28,387,9,28,1,29,1,29,1,29,5,
        29,392,8,29,10,29,12,29,395,9,29,1,30,1,30,1,30,5,30,400,8,30,10,
        30,12,30,403,9,30,1,31,1,31,1,31,5,31,408,8,31,10,31,12,31,411,9,
        31,1,32,5,32,414,8,32,10,32,12,32,417,9,32,1,32,1,32,1,33,1,33,1,
        33,3,33,424,8,33,1,34,1,34,1,34,1,34,1,34,1,34,3,34,432,8,34,1,34,
        5,34,435,8,34,10,34,12,34,438,9,34,1,35,1,35,1,35,1,35,3,35,444,
        8,35,1,35,1,35,1,36,1,36,1,36,1,36,1,36,1,36,1,36,3,36,455,8,36,
        1,36,1,36,1,37,1,37,1,37,1,37,1,37,5,37,464,8,37,10,37,12,37,467,
        9,37,1,37,3,37,470,8,37,3,37,472,8,37,1,37,1,37,1,38,1,38,1,38,1,
        38,1,38,1,38,5,38,482,8,38,10,38,12,38,485,9,38,1,38,3,38,488,8,
        38,3,38,490,8,38,1,38,1,38,1,39,1,39,1,39,1,39,5,39,498,8,39,10,
        39,12,39,501,9,39,1,39,1,39,1,40,1,40,1,40,0,0,41,0,2,4,6,8,10,12,
        14,16,18,20,22,24,26,28,30,32,34,36,38,40,42,44,46,48,50,52,54,56,
        58,60,62,64,66,68,70,72,74,76,78,80,0,9,1,0,62,63,2,0,8,8,30,39,
        2,0,20,20,45,45,2,0,14,15,46,47,1,0,48,51,1,0,52,53,1,0,54,56,2,
        0,53,53,57,58,7,0,1,1,3,3,5,5,9,9,18,19,25,25,60,64,530,0,90,1,0,
        0,0,2,95,1,0,0,0,4,108,1,0,0,0,6,113,1,0,0,0,8,123,1,0,0,0,10,130,
        1,0,0,0,12,156,1,0,0,0,14,168,1,0,0,0,16,189,1,0,0,0,18,191,1,0,
        0,0,20,207,1,0,0,0,22,214,1,0,0,0,24,230,1,0,0,0,26,234,1,0,0,0,
        28,253,1,0,0,0,30,268,1,0,0,0,32,270,1,0,0,0,34,288,1,0,0,0,36,298,
        1,0,0,0,38,306,1,0,0,0,40,323,1,0,0,0,42,327,1,0,0,0,44,332,1,0,
        0,0,46,340,1,0,0,0,48,348,1,0,0,0,50,356,1,0,0,0,52,364,1,0,0,0,
        54,372,1,0,0,0,56,380,1,0,0,0,58,388,1,0,0,0,60,396,1,0,0,0,62,404,
        1,0,0,0,64,415,1,0,0,0,66,420,1,0,0,0,68,431,1,0,0,0,70,439,1,0,
        0,0,72,447,1,0,0,0,74,458,1,0,0,0,76,475,1,0,0,0,78,493,1,0,0,0,
        80,504,1,0,0,0,82,89,3,2,1,0,83,89,3,6,3,0,84,89,3,8,4,0,85,89,3,
        10,5,0,86,89,3,20,10,0,87,89,3,26,13,0,88,82,1,0,0,0,88,83,1,0,0,
        0,88,84,1,0,0,0,88,85,1,0,0,0,88,86,1,0,0,0,88,87,1,0,0,0,89,92,
        1,0,0,0,90,88,1,0,0,0,90,91,1,0,0,0,91,93,1,0,0,0,92,90,1,0,0,0,
        93,94,5,0,0,1,94,1,1,0,0,0,95,96,5,1,0,0,96,101,3,4,2,0,97,98,5,
        2,0,0,98,100,3,4,2,0,99,97,1,0,0,0,100,103,1,0,0,0,101,99,1,0,0,
        0,101,102,1,0,0,0,102,104,1,0,0,0,103,101,1,0,0,0,104,105,5,3,0,
        0,105,106,5,66,0,0,106,107,5,4,0,0,107,3,1,0,0,0,108,111,3,80,40,
        0,109,110,5,5,0,0,110,112,3,80,40,0,111,109,1,0,0,0,111,112,1,0,
        0,0,112,5,1,0,0,0,113,114,5,6,0,0,114,117,3,80,40,0,115,116,5,7,
        0,0,116,118,3,18,9,0,117,115,1,0,0,0,117,118,1,0,0,0,118,119,1,0,
        0,0,119,120,5,8,0,0,120,121,3,44,22,0,121,122,5,4,0,0,122,7,1,0,
        0,0,123,124,5,9,0,0,124,125,5,64,0,0,125,126,5,8,0,0,126,127,3,44,
        22,0,127,128,5,4,0,0,128,9,1,0,0,0,129,131,5,61,0,0,130,129,1,0,
        0,0,130,131,1,0,0,0,131,132,1,0,0,0,132,133,5,10,0,0,133,135,3,80,
        40,0,134,136,3,12,6,0,135,134,1,0,0,0,135,136,1,0,0,0,136,137,1,
        0,0,0,137,149,5,11,0,0,138,143,3,14,7,0,139,140,5,2,0,0,140,142,
        3,14,7,0,141,139,1,0,0,0,142,145,1,0,0,0,143,141,1,0,0,0,143,144,
        1,0,0,0,144,147,1,0,0,0,145,143,1,0,0,0,146,148,5,2,0,0,147,146,
        1,0,0,0,147,148,1,0,0,0,148,150,1,0,0,0,149,138,1,0,0,0,149,150,
        1,0,0,0,150,151,1,0,0,0,151,152,5,12,0,0,152,153,5,13,0,0,153,154,
        3,16,8,0,154,155,3,28,14,0,155,11,1,0,0,0,156,157,5,14,0,0,157,162,
        3,80,40,0,158,159,5,2,0,0,159,161,3,80,40,0,160,158,1,0,0,0,161,
        164,1,0,0,0,162,160,1,0,0,0,162,163,1,0,0,0,163,165,1,0,0,0,164,
        162,1,0,0,0,165,166,5,15,0,0,166,13,1,0,0,0,167,169,7,0,0,0,168,
        167,1,0,0,0,168,169,1,0,0,0,169,170,1,0,0,0,170,171,3,80,40,0,171,
        172,5,7,0,0,172,173,3,18,9,0,173,15,1,0,0,0,174,190,3,18,9,0,175,
        176,5,11,0,0,176,181,3,14,7,0,177,178,5,2,0,0,178,180,3,14,7,0,179,
        177,1,0,0,0,180,183,1,0,0,0,181,179,1,0,0,0,181,182,1,0,0,0,182,
        185,1,0,0,0,183,181,1,0,0,0,184,186,5,2,0,0,185,184,1,0,0,0,185,
        186,1,0,0,0,186,187,1,0,0,0,187,188,5,12,0,0,188,190,1,0,0,0,189,
        174,1,0,0,0,189,175,1,0,0,0,190,17,1,0,0,0,191,196,5,64,0,0,192,
        193,5,14,0,0,193,194,3,60,30,0,194,195,5,15,0,0,195,197,1,0,0,0,
        196,192,1,0,0,0,196,197,1,0,0,0,197,204,1,0,0,0,198,199,5,16,0,0,
        199,200,3,44,22,0,200,201,5,17,0,0,201,203,1,0,0,0,202,198,1,0,0,
        0,203,206,1,0,0,0,204,202,1,0,0,0,204,205,1,0,0,0,205,19,1,0,0,0,
        206,204,1,0,0,0,207,208,5,18,0,0,208,209,3,80,40,0,209,210,3,22,
        11,0,210,211,5,13,0,0,211,212,3,22,11,0,212,213,5,4,0,0,213,21,1,
        0,0,0,214,226,5,11,0,0,215,220,3,24,12,0,216,217,5,2,0,0,217,219,
        3,24,12,0,218,216,1,0,0,0,219,222,1,0,0,0,220,218,1,0,0,0,220,221,
        1,0,0,0,221,224,1,0,0,0,222,220,1,0,0,0,223,225,5,2,0,0,224,223,
        1,0,0,0,224,225,1,0,0,0,225,227,1,0,0,0,226,215,1,0,0,0,226,227,
        1,0,0,0,227,228,1,0,0,0,228,229,5,12,0,0,229,23,1,0,0,0,230,231,
        3,80,40,0,231,232,5,8,0,0,232,233,5,66,0,0,233,25,1,0,0,0,234,235,
        5,19,0,0,235,247,3,80,40,0,236,237,5,14,0,0,237,242,3,60,30,0,238,
        239,5,2,0,0,239,241,3,60,30,0,240,238,1,0,0,0,241,244,1,0,0,0,242,
        240,1,0,0,0,242,243,1,0,0,0,243,245,1,0,0,0,244,242,1,0,0,0,245,
        246,5,15,0,0,246,248,1,0,0,0,247,236,1,0,0,0,247,248,1,0,0,0,248,
        249,1,0,0,0,249,250,5,20,0,0,250,251,3,44,22,0,251,252,5,4,0,0,252,
        27,1,0,0,0,253,257,5,21,0,0,254,256,3,30,15,0,255,254,1,0,0,0,256,
        259,1,0,0,0,257,255,1,0,0,0,257,258,1,0,0,0,258,260,1,0,0,0,259,
        257,1,0,0,0,260,261,5,22,0,0,261,29,1,0,0,0,262,269,3,6,3,0,263,
        269,3,32,16,0,264,269,3,36,18,0,265,269,3,38,19,0,266,269,3,40,20,
        0,267,269,3,42,21,0,268,262,1,0,0,0,268,263,1,0,0,0,268,264,1,0,
        0,0,268,265,1,0,0,0,268,266,1,0,0,0,268,267,1,0,0,0,269,31,1,0,0,
        0,270,284,5,23,0,0,271,274,3,80,40,0,272,273,5,7,0,0,273,275,3,18,
        9,0,274,272,1,0,0,0,274,275,1,0,0,0,275,278,1,0,0,0,276,277,5,8,
        0,0,277,279,3,44,22,0,278,276,1,0,0,0,278,279,1,0,0,0,279,285,1,
        0,0,0,280,281,3,34,17,0,281,282,5,8,0,0,282,283,3,44,22,0,283,285,
        1,0,0,0,284,271,1,0,0,0,284,280,1,0,0,0,285,286,1,0,0,0,286,287,
        5,4,0,0,287,33,1,0,0,0,288,289,5,11,0,0,289,292,3,80,40,0,290,291,
        5,2,0,0,291,293,3,80,40,0,292,290,1,0,0,0,293,294,1,0,0,0,294,292,
        1,0,0,0,294,295,1,0,0,0,295,296,1,0,0,0,296,297,5,12,0,0,297,35,
        1,0,0,0,298,299,5,24,0,0,299,300,3,80,40,0,300,301,5,25,0,0,301,
        302,3,44,22,0,302,303,5,26,0,0,303,304,3,44,22,0,304,305,3,28,14,
        0,305,37,1,0,0,0,306,307,5,27,0,0,307,308,3,44,22,0,308,316,3,28,
        14,0,309,310,5,28,0,0,310,311,5,27,0,0,311,312,3,44,22,0,312,313,
        3,28,14,0,313,315,1,0,0,0,314,309,1,0,0,0,315,318,1,0,0,0,316,314,
        1,0,0,0,316,317,1,0,0,0,317,321,1,0,0,0,318,316,1,0,0,0,319,320,
        5,28,0,0,320,322,3,28,14,0,321,319,1,0,0,0,321,322,1,0,0,0,322,39,
        1,0,0,0,323,324,5,29,0,0,324,325,3,44,22,0,325,326,5,4,0,0,326,41,
        1,0,0,0,327,328,3,68,34,0,328,329,7,1,0,0,329,330,3,44,22,0,330,
        331,5,4,0,0,331,43,1,0,0,0,332,337,3,46,23,0,333,334,5,40,0,0,334,
        336,3,46,23,0,335,333,1,0,0,0,336,339,1,0,0,0,337,335,1,0,0,0,337,
        338,1,0,0,0,338,45,1,0,0,0,339,337,1,0,0,0,340,345,3,48,24,0,341,
        342,5,41,0,0,342,344,3,48,24,0,343,341,1,0,0,0,344,347,1,0,0,0,345,
        343,1,0,0,0,345,346,1,0,0,0,346,47,1,0,0,0,347,345,1,0,0,0,348,353,
        3,50,25,0,349,350,5,42,0,0,350,352,3,50,25,0,351,349,1,0,0,0,352,
        355,1,0,0,0,353,351,1,0,0,0,353,354,1,0,0,0,354,49,1,0,0,0,355,353,
        1,0,0,0,356,361,3,52,26,0,357,358,5,43,0,0,358,360,3,52,26,0,359,
        357,1,0,0,0,360,363,1,0,0,0,361,359,1,0,0,0,361,362,1,0,0,0,362,
        51,1,0,0,0,363,361,1,0,0,0,364,369,3,54,27,0,365,366,5,44,0,0,366,
        368,3,54,27,0,367,365,1,0,0,0,368,371,1,0,0,0,369,367,1,0,0,0,369,
        370,1,0,0,0,370,53,1,0,0,0,371,369,1,0,0,0,372,377,3,56,28,0,373,
        374,7,2,0,0,374,376,3,56,28,0,375,373,1,0,0,0,376,379,1,0,0,0,377,
        375,1,0,0,0,377,378,1,0,0,0,378,55,1,0,0,0,379,377,1,0,0,0,380,385,
        3,58,29,0,381,382,7,3,0,0,382,384,3,58,29,0,383,381,1,0,0,0,384,
        387,1,0,0,0,385,383,1,0,0,0,385,386,1,0,0,0,386,57,1,0,0,0,387,385,
        1,0,0,0,388,393,3,60,30,0,389,390,7,4,0,0,390,392,3,60,30,0,391,
        389,1,0,0,0,392,395,1,0,0,0,393,391,1,0,0,0,393,394,1,0,0,0,394,
        59,1,0,0,0,395,393,1,0,0,0,396,401,3,62,31,0,397,398,7,5,0,0,398,
        400,3,62,31,0,399,397,1,0,0,0,400,403,1,0,0,0,401,399,1,0,0,0,401,
        402,1,0,0,0,402,61,1,0,0,0,403,401,1,0,0,0,404,409,3,64,32,0,405,
        406,7,6,0,0,406,408,3,64,32,0,407,405,1,0,0,0,408,411,1,0,0,0,409,
        407,1,0,0,0,409,410,1,0,0,0,410,63,1,0,0,0,411,409,1,0,0,0,412,414,
        7,7,0,0,413,412,1,0,0,0,414,417,1,0,0,0,415,413,1,0,0,0,415,416,
        1,0,0,0,416,418,1,0,0,0,417,415,1,0,0,0,418,419,3,66,33,0,419,65,
        1,0,0,0,420,423,3,68,34,0,421,422,5,59,0,0,422,424,3,68,34,0,423,
        421,1,0,0,0,423,424,1,0,0,0,424,67,1,0,0,0,425,432,5,65,0,0,426,
        432,3,72,36,0,427,432,3,74,37,0,428,432,3,80,40,0,429,432,3,76,38,
        0,430,432,3,78,39,0,431,425,1,0,0,0,431,426,1,0,0,0,431,427,1,0,
        0,0,431,428,1,0,0,0,431,429,1,0,0,0,431,430,1,0,0,0,432,436,1,0,
        0,0,433,435,3,70,35,0,434,433,1,0,0,0,435,438,1,0,0,0,436,434,1,
        0,0,0,436,437,1,0,0,0,437,69,1,0,0,0,438,436,1,0,0,0,439,440,5,16,
        0,0,440,443,3,44,22,0,441,442,5,26,0,0,442,444,3,44,22,0,443,441,
        1,0,0,0,443,444,1,0,0,0,444,445,1,0,0,0,445,446,5,17,0,0,446,71,
        1,0,0,0,447,448,5,60,0,0,448,449,5,14,0,0,449,450,3,60,30,0,450,
        451,5,15,0,0,451,452,5,11,0,0,452,454,3,44,22,0,453,455,5,2,0,0,
        454,453,1,0,0,0,454,455,1,0,0,0,455,456,1,0,0,0,456,457,5,12,0,0,
        457,73,1,0,0,0,458,459,3,80,40,0,459,471,5,11,0,0,460,465,3,44,22,
        0,461,462,5,2,0,0,462,464,3,44,22,0,463,461,1,0,0,0,464,467,1,0,
        0,0,465,463,1,0,0,0,465,466,1,0,0,0,466,469,1,0,0,0,467,465,1,0,
        0,0,468,470,5,2,0,0,469,468,1,0,0,0,469,470,1,0,0,0,470,472,1,0,
        0,0,471,460,1,0,0,0,471,472,1,0,0,0,472,473,1,0,0,0,473,474,5,12,
        0,0,474,75,1,0,0,0,475,476,5,16,0,0,476,489,3,44,22,0,477,478,5,
        4,0,0,478,490,3,44,22,0,479,480,5,2,0,0,480,482,3,44,22,0,481,479,
        1,0,0,0,482,485,1,0,0,0,483,481,1,0,0,0,483,484,1,0,0,0,484,487,
        1,0,0,0,485,483,1,0,0,0,486,488,5,2,0,0,487,486,1,0,0,0,487,488,
        1,0,0,0,488,490,1,0,0,0,489,477,1,0,0,0,489,483,1,0,0,0,490,491,
        1,0,0,0,491,492,5,17,0,0,492,77,1,0,0,0,493,494,5,11,0,0,494,499,
        3,44,22,0,495,496,5,2,0,0,496,498,3,44,22,0,497,495,1,0,0,0,498,
        501,1,0,0,0,499,497,1,0,0,0,499,500,1,0,0,0,500,502,1,0,0,0,501,
        499,1,0,0,0,502,503,5,12,0,0,503,79,1,0,0,0,504,505,7,8,0,0,505,
        81,1,0,0,0,53,88,90,101,111,117,130,135,143,147,149,162,168,181,
        185,189,196,204,220,224,226,242,247,257,268,274,278,284,294,316,
        321,337,345,353,361,369,377,385,393,401,409,415,423,431,436,443,
        454,465,469,471,483,487,489,499
    ]

class CircuitParser ( Parser ):

    grammarFileName = "Circuit.g4"

    atn = ATNDeserializer().deserialize(serializedATN())

    decisionsToDFA = [ DFA(ds, i) for i, ds in enumerate(atn.decisionToState) ]

    sharedContextCache = PredictionContextCache()

    literalNames = [ "<INVALID>", "'import'", "','", "'from'", "';'", "'as'", 
                     "'const'", "':'", "'='", "'field'", "'fn'", "'('", 
                     "')'", "'->'", "'<'", "'>'", "'['", "']'", "'test'", 
                     "'assert'", "'=='", "'{'", "'}'", "'let'", "'for'", 
                     "'in'", "'..'", "'if'", "'else'", "'return'", "'^='", 
                     "'&='", "'|='", "'<<='", "'>>='", "'<<<='", "'>>>='", 
                     "'+='", "'-='", "'*='", "'||'", "'&&'", "'|'", "'^'", 
                     "'&'", "'!='", "'<='", "'>='", "'<<'", "'>>'", "'<<<'", 
                     "'>>>'", "'+'", "'-'", "'*'", "'/'", "'%'", "'~'", 
                     "'!'", "'**'", "'to_mod'", "'export'", "'public'", 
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
                      "<INVALID>", "<INVALID>", "<INVALID>", "<INVALID>", 
                      "<INVALID>", "EXPORT", "PUBLIC", "SECRET", "NAME", 
                      "NUMBER", "STRING", "SPACE", "LINE_COMMENT", "BLOCK_COMMENT", 
                      "OPEN_COMMENT", "STRAY" ]

    RULE_module = 0
    RULE_importItem = 1
    RULE_importName = 2
    RULE_constant = 3
    RULE_field = 4
    RULE_function = 5
    RULE_generics = 6
    RULE_parameter = 7
    RULE_results = 8
    RULE_typeName = 9
    RULE_testItem = 10
    RULE_portValues = 11
    RULE_portValue = 12
    RULE_assertion = 13
    RULE_block = 14
    RULE_statement = 15
    RULE_declaration = 16
    RULE_unpacked = 17
    RULE_loop = 18
    RULE_conditional = 19
    RULE_returnStatement = 20
    RULE_assignment = 21
    RULE_expression = 22
    RULE_conjunction = 23
    RULE_bitOr = 24
    RULE_bitXor = 25
    RULE_bitAnd = 26
    RULE_equality = 27
    RULE_comparison = 28
    RULE_shift = 29
    RULE_additive = 30
    RULE_multiplicative = 31
    RULE_unary = 32
    RULE_power = 33
    RULE_postfix = 34
    RULE_subscript = 35
    RULE_conversion = 36
    RULE_call = 37
    RULE_array = 38
    RULE_group = 39
    RULE_name = 40

    ruleNames =  [ "module", "importItem", "importName", "constant", "field", 
                   "function", "generics", "parameter", "results", "typeName", 
                   "testItem", "portValues", "portValue", "assertion", "block", 
                   "statement", "declaration", "unpacked", "loop", "conditional", 
                   "returnStatement", "assignment", "expression", "conjunction", 
                   "bitOr", "bitXor", "bitAnd", "equality", "comparison", 
                   "shift", "additive", "multiplicative", "unary", "power", 
                   "postfix", "subscript", "conversion", "call", "array", 
                   "group", "name" ]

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
    T__56=57
    T__57=58
    T__58=59
    T__59=60
    EXPORT=61
    PUBLIC=62
    SECRET=63
    NAME=64
    NUMBER=65
    STRING=66
    SPACE=67
    LINE_COMMENT=68
    BLOCK_COMMENT=69
    OPEN_COMMENT=70
    STRAY=71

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


        def field(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.FieldContext)
            else:
                return self.getTypedRuleContext(CircuitParser.FieldContext,i)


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


        def assertion(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.AssertionContext)
            else:
                return self.getTypedRuleContext(CircuitParser.AssertionContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_module




    def module(self):

        localctx = CircuitParser.ModuleContext(self, self._ctx, self.state)
        self.enterRule(localctx, 0, self.RULE_module)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 90
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 2305843009214481986) != 0):
                self.state = 88
                self._errHandler.sync(self)
                token = self._input.LA(1)
                if token in [1]:
                    self.state = 82
                    self.importItem()
                    pass
                elif token in [6]:
                    self.state = 83
                    self.constant()
                    pass
                elif token in [9]:
                    self.state = 84
                    self.field()
                    pass
                elif token in [10, 61]:
                    self.state = 85
                    self.function()
                    pass
                elif token in [18]:
                    self.state = 86
                    self.testItem()
                    pass
                elif token in [19]:
                    self.state = 87
                    self.assertion()
                    pass
                else:
                    raise NoViableAltException(self)

                self.state = 92
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 93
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
            self.state = 95
            self.match(CircuitParser.T__0)
            self.state = 96
            self.importName()
            self.state = 101
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 97
                self.match(CircuitParser.T__1)
                self.state = 98
                self.importName()
                self.state = 103
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 104
            self.match(CircuitParser.T__2)
            self.state = 105
            self.match(CircuitParser.STRING)
            self.state = 106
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
            self.state = 108
            self.name()
            self.state = 111
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==5:
                self.state = 109
                self.match(CircuitParser.T__4)
                self.state = 110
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
            self.state = 113
            self.match(CircuitParser.T__5)
            self.state = 114
            self.name()
            self.state = 117
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==7:
                self.state = 115
                self.match(CircuitParser.T__6)
                self.state = 116
                self.typeName()


            self.state = 119
            self.match(CircuitParser.T__7)
            self.state = 120
            self.expression()
            self.state = 121
            self.match(CircuitParser.T__3)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class FieldContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def NAME(self):
            return self.getToken(CircuitParser.NAME, 0)

        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_field




    def field(self):

        localctx = CircuitParser.FieldContext(self, self._ctx, self.state)
        self.enterRule(localctx, 8, self.RULE_field)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 123
            self.match(CircuitParser.T__8)
            self.state = 124
            self.match(CircuitParser.NAME)
            self.state = 125
            self.match(CircuitParser.T__7)
            self.state = 126
            self.expression()
            self.state = 127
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
        self.enterRule(localctx, 10, self.RULE_function)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 130
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==61:
                self.state = 129
                self.match(CircuitParser.EXPORT)


            self.state = 132
            self.match(CircuitParser.T__9)
            self.state = 133
            self.name()
            self.state = 135
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==14:
                self.state = 134
                self.generics()


            self.state = 137
            self.match(CircuitParser.T__10)
            self.state = 149
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if ((((_la - 1)) & ~0x3f) == 0 and ((1 << (_la - 1)) & -576460752286252779) != 0):
                self.state = 138
                self.parameter()
                self.state = 143
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,7,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 139
                        self.match(CircuitParser.T__1)
                        self.state = 140
                        self.parameter() 
                    self.state = 145
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,7,self._ctx)

                self.state = 147
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 146
                    self.match(CircuitParser.T__1)




            self.state = 151
            self.match(CircuitParser.T__11)
            self.state = 152
            self.match(CircuitParser.T__12)
            self.state = 153
            self.results()
            self.state = 154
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
        self.enterRule(localctx, 12, self.RULE_generics)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 156
            self.match(CircuitParser.T__13)
            self.state = 157
            self.name()
            self.state = 162
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 158
                self.match(CircuitParser.T__1)
                self.state = 159
                self.name()
                self.state = 164
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 165
            self.match(CircuitParser.T__14)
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
        self.enterRule(localctx, 14, self.RULE_parameter)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 168
            self._errHandler.sync(self)
            la_ = self._interp.adaptivePredict(self._input,11,self._ctx)
            if la_ == 1:
                self.state = 167
                localctx.secrecy = self._input.LT(1)
                _la = self._input.LA(1)
                if not(_la==62 or _la==63):
                    localctx.secrecy = self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()


            self.state = 170
            self.name()
            self.state = 171
            self.match(CircuitParser.T__6)
            self.state = 172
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
        self.enterRule(localctx, 16, self.RULE_results)
        self._la = 0 # Token type
        try:
            self.state = 189
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [64]:
                self.enterOuterAlt(localctx, 1)
                self.state = 174
                self.typeName()
                pass
            elif token in [11]:
                self.enterOuterAlt(localctx, 2)
                self.state = 175
                self.match(CircuitParser.T__10)
                self.state = 176
                self.parameter()
                self.state = 181
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,12,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 177
                        self.match(CircuitParser.T__1)
                        self.state = 178
                        self.parameter() 
                    self.state = 183
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,12,self._ctx)

                self.state = 185
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 184
                    self.match(CircuitParser.T__1)


                self.state = 187
                self.match(CircuitParser.T__11)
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
        self.enterRule(localctx, 18, self.RULE_typeName)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 191
            self.match(CircuitParser.NAME)
            self.state = 196
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==14:
                self.state = 192
                self.match(CircuitParser.T__13)
                self.state = 193
                self.additive()
                self.state = 194
                self.match(CircuitParser.T__14)


            self.state = 204
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==16:
                self.state = 198
                self.match(CircuitParser.T__15)
                self.state = 199
                self.expression()
                self.state = 200
                self.match(CircuitParser.T__16)
                self.state = 206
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
        self.enterRule(localctx, 20, self.RULE_testItem)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 207
            self.match(CircuitParser.T__17)
            self.state = 208
            self.name()
            self.state = 209
            self.portValues()
            self.state = 210
            self.match(CircuitParser.T__12)
            self.state = 211
            self.portValues()
            self.state = 212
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
        self.enterRule(localctx, 22, self.RULE_portValues)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 214
            self.match(CircuitParser.T__10)
            self.state = 226
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if ((((_la - 1)) & ~0x3f) == 0 and ((1 << (_la - 1)) & -576460752286252779) != 0):
                self.state = 215
                self.portValue()
                self.state = 220
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,17,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 216
                        self.match(CircuitParser.T__1)
                        self.state = 217
                        self.portValue() 
                    self.state = 222
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,17,self._ctx)

                self.state = 224
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 223
                    self.match(CircuitParser.T__1)




            self.state = 228
            self.match(CircuitParser.T__11)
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
        self.enterRule(localctx, 24, self.RULE_portValue)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 230
            self.name()
            self.state = 231
            self.match(CircuitParser.T__7)
            self.state = 232
            self.match(CircuitParser.STRING)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class AssertionContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def name(self):
            return self.getTypedRuleContext(CircuitParser.NameContext,0)


        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def additive(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.AdditiveContext)
            else:
                return self.getTypedRuleContext(CircuitParser.AdditiveContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_assertion




    def assertion(self):

        localctx = CircuitParser.AssertionContext(self, self._ctx, self.state)
        self.enterRule(localctx, 26, self.RULE_assertion)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 234
            self.match(CircuitParser.T__18)
            self.state = 235
            self.name()
            self.state = 247
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==14:
                self.state = 236
                self.match(CircuitParser.T__13)
                self.state = 237
                self.additive()
                self.state = 242
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                while _la==2:
                    self.state = 238
                    self.match(CircuitParser.T__1)
                    self.state = 239
                    self.additive()
                    self.state = 244
                    self._errHandler.sync(self)
                    _la = self._input.LA(1)

                self.state = 245
                self.match(CircuitParser.T__14)


            self.state = 249
            self.match(CircuitParser.T__19)
            self.state = 250
            self.expression()
            self.state = 251
            self.match(CircuitParser.T__3)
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
        self.enterRule(localctx, 28, self.RULE_block)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 253
            self.match(CircuitParser.T__20)
            self.state = 257
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & -1152921503876183446) != 0) or _la==64 or _la==65:
                self.state = 254
                self.statement()
                self.state = 259
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 260
            self.match(CircuitParser.T__21)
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
        self.enterRule(localctx, 30, self.RULE_statement)
        try:
            self.state = 268
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [6]:
                self.enterOuterAlt(localctx, 1)
                self.state = 262
                self.constant()
                pass
            elif token in [23]:
                self.enterOuterAlt(localctx, 2)
                self.state = 263
                self.declaration()
                pass
            elif token in [24]:
                self.enterOuterAlt(localctx, 3)
                self.state = 264
                self.loop()
                pass
            elif token in [27]:
                self.enterOuterAlt(localctx, 4)
                self.state = 265
                self.conditional()
                pass
            elif token in [29]:
                self.enterOuterAlt(localctx, 5)
                self.state = 266
                self.returnStatement()
                pass
            elif token in [1, 3, 5, 9, 11, 16, 18, 19, 25, 60, 61, 62, 63, 64, 65]:
                self.enterOuterAlt(localctx, 6)
                self.state = 267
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
        self.enterRule(localctx, 32, self.RULE_declaration)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 270
            self.match(CircuitParser.T__22)
            self.state = 284
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [1, 3, 5, 9, 18, 19, 25, 60, 61, 62, 63, 64]:
                self.state = 271
                self.name()
                self.state = 274
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==7:
                    self.state = 272
                    self.match(CircuitParser.T__6)
                    self.state = 273
                    self.typeName()


                self.state = 278
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==8:
                    self.state = 276
                    self.match(CircuitParser.T__7)
                    self.state = 277
                    self.expression()


                pass
            elif token in [11]:
                self.state = 280
                self.unpacked()
                self.state = 281
                self.match(CircuitParser.T__7)
                self.state = 282
                self.expression()
                pass
            else:
                raise NoViableAltException(self)

            self.state = 286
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
        self.enterRule(localctx, 34, self.RULE_unpacked)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 288
            self.match(CircuitParser.T__10)
            self.state = 289
            self.name()
            self.state = 292 
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while True:
                self.state = 290
                self.match(CircuitParser.T__1)
                self.state = 291
                self.name()
                self.state = 294 
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if not (_la==2):
                    break

            self.state = 296
            self.match(CircuitParser.T__11)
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
        self.enterRule(localctx, 36, self.RULE_loop)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 298
            self.match(CircuitParser.T__23)
            self.state = 299
            self.name()
            self.state = 300
            self.match(CircuitParser.T__24)
            self.state = 301
            self.expression()
            self.state = 302
            self.match(CircuitParser.T__25)
            self.state = 303
            self.expression()
            self.state = 304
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
        self.enterRule(localctx, 38, self.RULE_conditional)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 306
            self.match(CircuitParser.T__26)
            self.state = 307
            self.expression()
            self.state = 308
            self.block()
            self.state = 316
            self._errHandler.sync(self)
            _alt = self._interp.adaptivePredict(self._input,28,self._ctx)
            while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                if _alt==1:
                    self.state = 309
                    self.match(CircuitParser.T__27)
                    self.state = 310
                    self.match(CircuitParser.T__26)
                    self.state = 311
                    self.expression()
                    self.state = 312
                    self.block() 
                self.state = 318
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,28,self._ctx)

            self.state = 321
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==28:
                self.state = 319
                self.match(CircuitParser.T__27)
                self.state = 320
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
        self.enterRule(localctx, 40, self.RULE_returnStatement)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 323
            self.match(CircuitParser.T__28)
            self.state = 324
            self.expression()
            self.state = 325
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
        self.enterRule(localctx, 42, self.RULE_assignment)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 327
            self.postfix()
            self.state = 328
            localctx.operator = self._input.LT(1)
            _la = self._input.LA(1)
            if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 1098437886208) != 0)):
                localctx.operator = self._errHandler.recoverInline(self)
            else:
                self._errHandler.reportMatch(self)
                self.consume()
            self.state = 329
            self.expression()
            self.state = 330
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
        self.enterRule(localctx, 44, self.RULE_expression)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 332
            self.conjunction()
            self.state = 337
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==40:
                self.state = 333
                self.match(CircuitParser.T__39)
                self.state = 334
                self.conjunction()
                self.state = 339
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
        self.enterRule(localctx, 46, self.RULE_conjunction)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 340
            self.bitOr()
            self.state = 345
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==41:
                self.state = 341
                self.match(CircuitParser.T__40)
                self.state = 342
                self.bitOr()
                self.state = 347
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
        self.enterRule(localctx, 48, self.RULE_bitOr)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 348
            self.bitXor()
            self.state = 353
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==42:
                self.state = 349
                self.match(CircuitParser.T__41)
                self.state = 350
                self.bitXor()
                self.state = 355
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
        self.enterRule(localctx, 50, self.RULE_bitXor)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 356
            self.bitAnd()
            self.state = 361
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==43:
                self.state = 357
                self.match(CircuitParser.T__42)
                self.state = 358
                self.bitAnd()
                self.state = 363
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
        self.enterRule(localctx, 52, self.RULE_bitAnd)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 364
            self.equality()
            self.state = 369
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==44:
                self.state = 365
                self.match(CircuitParser.T__43)
                self.state = 366
                self.equality()
                self.state = 371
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
        self.enterRule(localctx, 54, self.RULE_equality)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 372
            self.comparison()
            self.state = 377
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==20 or _la==45:
                self.state = 373
                _la = self._input.LA(1)
                if not(_la==20 or _la==45):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 374
                self.comparison()
                self.state = 379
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
        self.enterRule(localctx, 56, self.RULE_comparison)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 380
            self.shift()
            self.state = 385
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 211106232582144) != 0):
                self.state = 381
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 211106232582144) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 382
                self.shift()
                self.state = 387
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
        self.enterRule(localctx, 58, self.RULE_shift)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 388
            self.additive()
            self.state = 393
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 4222124650659840) != 0):
                self.state = 389
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 4222124650659840) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 390
                self.additive()
                self.state = 395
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
        self.enterRule(localctx, 60, self.RULE_additive)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 396
            self.multiplicative()
            self.state = 401
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==52 or _la==53:
                self.state = 397
                _la = self._input.LA(1)
                if not(_la==52 or _la==53):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 398
                self.multiplicative()
                self.state = 403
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
        self.enterRule(localctx, 62, self.RULE_multiplicative)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 404
            self.unary()
            self.state = 409
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 126100789566373888) != 0):
                self.state = 405
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 126100789566373888) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 406
                self.unary()
                self.state = 411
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

        def power(self):
            return self.getTypedRuleContext(CircuitParser.PowerContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_unary




    def unary(self):

        localctx = CircuitParser.UnaryContext(self, self._ctx, self.state)
        self.enterRule(localctx, 64, self.RULE_unary)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 415
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 441352763482308608) != 0):
                self.state = 412
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 441352763482308608) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 417
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 418
            self.power()
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class PowerContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def postfix(self, i:int=None):
            if i is None:
                return self.getTypedRuleContexts(CircuitParser.PostfixContext)
            else:
                return self.getTypedRuleContext(CircuitParser.PostfixContext,i)


        def getRuleIndex(self):
            return CircuitParser.RULE_power




    def power(self):

        localctx = CircuitParser.PowerContext(self, self._ctx, self.state)
        self.enterRule(localctx, 66, self.RULE_power)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 420
            self.postfix()
            self.state = 423
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==59:
                self.state = 421
                self.match(CircuitParser.T__58)
                self.state = 422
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

        def conversion(self):
            return self.getTypedRuleContext(CircuitParser.ConversionContext,0)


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
        self.enterRule(localctx, 68, self.RULE_postfix)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 431
            self._errHandler.sync(self)
            la_ = self._interp.adaptivePredict(self._input,42,self._ctx)
            if la_ == 1:
                self.state = 425
                self.match(CircuitParser.NUMBER)
                pass

            elif la_ == 2:
                self.state = 426
                self.conversion()
                pass

            elif la_ == 3:
                self.state = 427
                self.call()
                pass

            elif la_ == 4:
                self.state = 428
                self.name()
                pass

            elif la_ == 5:
                self.state = 429
                self.array()
                pass

            elif la_ == 6:
                self.state = 430
                self.group()
                pass


            self.state = 436
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==16:
                self.state = 433
                self.subscript()
                self.state = 438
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
        self.enterRule(localctx, 70, self.RULE_subscript)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 439
            self.match(CircuitParser.T__15)
            self.state = 440
            self.expression()
            self.state = 443
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==26:
                self.state = 441
                self.match(CircuitParser.T__25)
                self.state = 442
                self.expression()


            self.state = 445
            self.match(CircuitParser.T__16)
        except RecognitionException as re:
            localctx.exception = re
            self._errHandler.reportError(self, re)
            self._errHandler.recover(self, re)
        finally:
            self.exitRule()
        return localctx


    class ConversionContext(ParserRuleContext):
        __slots__ = 'parser'

        def __init__(self, parser, parent:ParserRuleContext=None, invokingState:int=-1):
            super().__init__(parent, invokingState)
            self.parser = parser

        def additive(self):
            return self.getTypedRuleContext(CircuitParser.AdditiveContext,0)


        def expression(self):
            return self.getTypedRuleContext(CircuitParser.ExpressionContext,0)


        def getRuleIndex(self):
            return CircuitParser.RULE_conversion




    def conversion(self):

        localctx = CircuitParser.ConversionContext(self, self._ctx, self.state)
        self.enterRule(localctx, 72, self.RULE_conversion)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 447
            self.match(CircuitParser.T__59)
            self.state = 448
            self.match(CircuitParser.T__13)
            self.state = 449
            self.additive()
            self.state = 450
            self.match(CircuitParser.T__14)
            self.state = 451
            self.match(CircuitParser.T__10)
            self.state = 452
            self.expression()
            self.state = 454
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==2:
                self.state = 453
                self.match(CircuitParser.T__1)


            self.state = 456
            self.match(CircuitParser.T__11)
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
        self.enterRule(localctx, 74, self.RULE_call)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 458
            self.name()
            self.state = 459
            self.match(CircuitParser.T__10)
            self.state = 471
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & -711568741090129366) != 0) or _la==64 or _la==65:
                self.state = 460
                self.expression()
                self.state = 465
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,46,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 461
                        self.match(CircuitParser.T__1)
                        self.state = 462
                        self.expression() 
                    self.state = 467
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,46,self._ctx)

                self.state = 469
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 468
                    self.match(CircuitParser.T__1)




            self.state = 473
            self.match(CircuitParser.T__11)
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
        self.enterRule(localctx, 76, self.RULE_array)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 475
            self.match(CircuitParser.T__15)
            self.state = 476
            self.expression()
            self.state = 489
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [4]:
                self.state = 477
                localctx.repeated = self.match(CircuitParser.T__3)
                self.state = 478
                self.expression()
                pass
            elif token in [2, 17]:
                self.state = 483
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,49,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 479
                        self.match(CircuitParser.T__1)
                        self.state = 480
                        self.expression() 
                    self.state = 485
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,49,self._ctx)

                self.state = 487
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 486
                    self.match(CircuitParser.T__1)


                pass
            else:
                raise NoViableAltException(self)

            self.state = 491
            self.match(CircuitParser.T__16)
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
        self.enterRule(localctx, 78, self.RULE_group)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 493
            self.match(CircuitParser.T__10)
            self.state = 494
            self.expression()
            self.state = 499
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 495
                self.match(CircuitParser.T__1)
                self.state = 496
                self.expression()
                self.state = 501
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 502
            self.match(CircuitParser.T__11)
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
        self.enterRule(localctx, 80, self.RULE_name)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 504
            _la = self._input.LA(1)
            if not(((((_la - 1)) & ~0x3f) == 0 and ((1 << (_la - 1)) & -576460752286252779) != 0)):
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





