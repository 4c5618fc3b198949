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
        4,1,68,477,2,0,7,0,2,1,7,1,2,2,7,2,2,3,7,3,2,4,7,4,2,5,7,5,2,6,7,
        6,2,7,7,7,2,8,7,8,2,9,7,9,2,10,7,10,2,11,7,11,2,12,7,12,2,13,7,13,
        2,14,7,14,2,15,7,15,2,16,7,16,2,17,7,17,2,18,7,18,2,19,7,19,2,20,
        7,20,2,21,7,21,2,22,7,22,2,23,7,23,2,24,7,24,2,25,7,25,2,26,7,26,
        2,27,7,27,2,28,7,28,2,29,7,29,2,30,7,30,2,31,7,31,2,32,7,32,2,33,
        7,33,2,34,7,34,2,35,7,35,2,36,7,36,2,37,7,37,1,0,1,0,1,0,1,0,1,0,
        5,0,82,8,0,10,0,12,0,85,9,0,1,0,1,0,1,1,1,1,1,1,1,1,5,1,93,8,1,10,
        1,12,1,96,9,1,1,1,1,1,1,1,1,1,1,2,1,2,1,2,3,2,105,8,2,1,3,1,3,1,
        3,1,3,3,3,111,8,3,1,3,1,3,1,3,1,3,1,4,3,4,118,8,4,1,4,1,4,1,4,3,
        4,123,8,4,1,4,1,4,1,4,1,4,5,4,129,8,4,10,4,12,4,132,9,4,1,4,3,4,
        135,8,4,3,4,137,8,4,1,4,1,4,1,4,1,4,1,4,1,5,1,5,1,5,1,5,5,5,148,
        8,5,10,5,12,5,151,9,5,1,5,1,5,1,6,3,6,156,8,6,1,6,1,6,1,6,1,6,1,
        7,1,7,1,7,1,7,1,7,5,7,167,8,7,10,7,12,7,170,9,7,1,7,3,7,173,8,7,
        1,7,1,7,3,7,177,8,7,1,8,1,8,1,8,1,8,1,8,3,8,184,8,8,1,8,1,8,1,8,
        1,8,5,8,190,8,8,10,8,12,8,193,9,8,1,9,1,9,1,9,1,9,1,9,1,9,1,9,1,
        10,1,10,1,10,1,10,5,10,206,8,10,10,10,12,10,209,9,10,1,10,3,10,212,
        8,10,3,10,214,8,10,1,10,1,10,1,11,1,11,1,11,1,11,1,12,1,12,1,12,
        1,12,1,12,1,12,5,12,228,8,12,10,12,12,12,231,9,12,1,12,1,12,3,12,
        235,8,12,1,12,1,12,1,12,1,12,1,13,1,13,5,13,243,8,13,10,13,12,13,
        246,9,13,1,13,1,13,1,14,1,14,1,14,1,14,1,14,1,14,3,14,256,8,14,1,
        15,1,15,1,15,1,15,3,15,262,8,15,1,15,1,15,3,15,266,8,15,1,15,1,15,
        1,15,1,15,3,15,272,8,15,1,15,1,15,1,16,1,16,1,16,1,16,4,16,280,8,
        16,11,16,12,16,281,1,16,1,16,1,17,1,17,1,17,1,17,1,17,1,17,1,17,
        1,17,1,18,1,18,1,18,1,18,1,18,1,18,1,18,1,18,5,18,302,8,18,10,18,
        12,18,305,9,18,1,18,1,18,3,18,309,8,18,1,19,1,19,1,19,1,19,1,20,
        1,20,1,20,1,20,1,20,1,21,1,21,1,21,5,21,323,8,21,10,21,12,21,326,
        9,21,1,22,1,22,1,22,5,22,331,8,22,10,22,12,22,334,9,22,1,23,1,23,
        1,23,5,23,339,8,23,10,23,12,23,342,9,23,1,24,1,24,1,24,5,24,347,
        8,24,10,24,12,24,350,9,24,1,25,1,25,1,25,5,25,355,8,25,10,25,12,
        25,358,9,25,1,26,1,26,1,26,5,26,363,8,26,10,26,12,26,366,9,26,1,
        27,1,27,1,27,5,27,371,8,27,10,27,12,27,374,9,27,1,28,1,28,1,28,5,
        28,379,8,28,10,28,12,28,382,9,28,1,29,1,29,1,29,5,29,387,8,29,10,
        29,12,29,390,9,29,1,30,1,30,1,30,5,30,395,8,30,10,30,12,30,398,9,
        30,1,31,5,31,401,8,31,10,31,12,31,404,9,31,1,31,1,31,1,32,1,32,1,
        32,1,32,1,32,3,32,413,8,32,1,32,5,32,416,8,32,10,32,12,32,419,9,
        32,1,33,1,33,1,33,1,33,3,33,425,8,33,1,33,1,33,1,34,1,34,1,34,1,
        34,1,34,5,34,434,8,34,10,34,12,34,437,9,34,1,34,3,34,440,8,34,3,
        34,442,8,34,1,34,1,34,1,35,1,35,1,35,1,35,1,35,1,35,5,35,452,8,35,
        10,35,12,35,455,9,35,1,35,3,35,458,8,35,3,35,460,8,35,1,35,1,35,
        1,36,1,36,1,36,1,36,5,36,468,8,36,10,36,12,36,471,9,36,1,36,1,36,
        1,37,1,37,1,37,0,0,38,0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,
        32,34,36,38,40,42,44,46,48,50,52,54,56,58,60,62,64,66,68,70,72,74,
        0,9,1,0,59,60,2,0,8,8,29,38,2,0,19,19,44,44,2,0,13,14,45,46,1,0,
        47,50,1,0,51,52,1,0,53,55,2,0,52,52,56,57,6,0,1,1,3,3,5,5,17,18,
        24,24,58,61,499,0,83,1,0,0,0,2,88,1,0,0,0,4,101,1,0,0,0,6,106,1,
        0,0,0,8,117,1,0,0,0,10,143,1,0,0,0,12,155,1,0,0,0,14,176,1,0,0,0,
        16,178,1,0,0,0,18,194,1,0,0,0,20,201,1,0,0,0,22,217,1,0,0,0,24,221,
        1,0,0,0,26,240,1,0,0,0,28,255,1,0,0,0,30,257,1,0,0,0,32,275,1,0,
        0,0,34,285,1,0,0,0,36,293,1,0,0,0,38,310,1,0,0,0,40,314,1,0,0,0,
        42,319,1,0,0,0,44,327,1,0,0,0,46,335,1,0,0,0,48,343,1,0,0,0,50,351,
        1,0,0,0,52,359,1,0,0,0,54,367,1,0,0,0,56,375,1,0,0,0,58,383,1,0,
        0,0,60,391,1,0,0,0,62,402,1,0,0,0,64,412,1,0,0,0,66,420,1,0,0,0,
        68,428,1,0,0,0,70,445,1,0,0,0,72,463,1,0,0,0,74,474,1,0,0,0,76,82,
        3,2,1,0,77,82,3,6,3,0,78,82,3,8,4,0,79,82,3,18,9,0,80,82,3,24,12,
        0,81,76,1,0,0,0,81,77,1,0,0,0,81,78,1,0,0,0,81,79,1,0,0,0,81,80,
        1,0,0,0,82,85,1,0,0,0,83,81,1,0,0,0,83,84,1,0,0,0,84,86,1,0,0,0,
        85,83,1,0,0,0,86,87,5,0,0,1,87,1,1,0,0,0,88,89,5,1,0,0,89,94,3,4,
        2,0,90,91,5,2,0,0,91,93,3,4,2,0,92,90,1,0,0,0,93,96,1,0,0,0,94,92,
        1,0,0,0,94,95,1,0,0,0,95,97,1,0,0,0,96,94,1,0,0,0,97,98,5,3,0,0,
        98,99,5,63,0,0,99,100,5,4,0,0,100,3,1,0,0,0,101,104,3,74,37,0,102,
        103,5,5,0,0,103,105,3,74,37,0,104,102,1,0,0,0,104,105,1,0,0,0,105,
        5,1,0,0,0,106,107,5,6,0,0,107,110,3,74,37,0,108,109,5,7,0,0,109,
        111,3,16,8,0,110,108,1,0,0,0,110,111,1,0,0,0,111,112,1,0,0,0,112,
        113,5,8,0,0,113,114,3,42,21,0,114,115,5,4,0,0,115,7,1,0,0,0,116,
        118,5,58,0,0,117,116,1,0,0,0,117,118,1,0,0,0,118,119,1,0,0,0,119,
        120,5,9,0,0,120,122,3,74,37,0,121,123,3,10,5,0,122,121,1,0,0,0,122,
        123,1,0,0,0,123,124,1,0,0,0,124,136,5,10,0,0,125,130,3,12,6,0,126,
        127,5,2,0,0,127,129,3,12,6,0,128,126,1,0,0,0,129,132,1,0,0,0,130,
        128,1,0,0,0,130,131,1,0,0,0,131,134,1,0,0,0,132,130,1,0,0,0,133,
        135,5,2,0,0,134,133,1,0,0,0,134,135,1,0,0,0,135,137,1,0,0,0,136,
        125,1,0,0,0,136,137,1,0,0,0,137,138,1,0,0,0,138,139,5,11,0,0,139,
        140,5,12,0,0,140,141,3,14,7,0,141,142,3,26,13,0,142,9,1,0,0,0,143,
        144,5,13,0,0,144,149,3,74,37,0,145,146,5,2,0,0,146,148,3,74,37,0,
        147,145,1,0,0,0,148,151,1,0,0,0,149,147,1,0,0,0,149,150,1,0,0,0,
        150,152,1,0,0,0,151,149,1,0,0,0,152,153,5,14,0,0,153,11,1,0,0,0,
        154,156,7,0,0,0,155,154,1,0,0,0,155,156,1,0,0,0,156,157,1,0,0,0,
        157,158,3,74,37,0,158,159,5,7,0,0,159,160,3,16,8,0,160,13,1,0,0,
        0,161,177,3,16,8,0,162,163,5,10,0,0,163,168,3,12,6,0,164,165,5,2,
        0,0,165,167,3,12,6,0,166,164,1,0,0,0,167,170,1,0,0,0,168,166,1,0,
        0,0,168,169,1,0,0,0,169,172,1,0,0,0,170,168,1,0,0,0,171,173,5,2,
        0,0,172,171,1,0,0,0,172,173,1,0,0,0,173,174,1,0,0,0,174,175,5,11,
        0,0,175,177,1,0,0,0,176,161,1,0,0,0,176,162,1,0,0,0,177,15,1,0,0,
        0,178,183,5,61,0,0,179,180,5,13,0,0,180,181,3,58,29,0,181,182,5,
        14,0,0,182,184,1,0,0,0,183,179,1,0,0,0,183,184,1,0,0,0,184,191,1,
        0,0,0,185,186,5,15,0,0,186,187,3,42,21,0,187,188,5,16,0,0,188,190,
        1,0,0,0,189,185,1,0,0,0,190,193,1,0,0,0,191,189,1,0,0,0,191,192,
        1,0,0,0,192,17,1,0,0,0,193,191,1,0,0,0,194,195,5,17,0,0,195,196,
        3,74,37,0,196,197,3,20,10,0,197,198,5,12,0,0,198,199,3,20,10,0,199,
        200,5,4,0,0,200,19,1,0,0,0,201,213,5,10,0,0,202,207,3,22,11,0,203,
        204,5,2,0,0,204,206,3,22,11,0,205,203,1,0,0,0,206,209,1,0,0,0,207,
        205,1,0,0,0,207,208,1,0,0,0,208,211,1,0,0,0,209,207,1,0,0,0,210,
        212,5,2,0,0,211,210,1,0,0,0,211,212,1,0,0,0,212,214,1,0,0,0,213,
        202,1,0,0,0,213,214,1,0,0,0,214,215,1,0,0,0,215,216,5,11,0,0,216,
        21,1,0,0,0,217,218,3,74,37,0,218,219,5,8,0,0,219,220,5,63,0,0,220,
        23,1,0,0,0,221,222,5,18,0,0,222,234,3,74,37,0,223,224,5,13,0,0,224,
        229,3,58,29,0,225,226,5,2,0,0,226,228,3,58,29,0,227,225,1,0,0,0,
        228,231,1,0,0,0,229,227,1,0,0,0,229,230,1,0,0,0,230,232,1,0,0,0,
        231,229,1,0,0,0,232,233,5,14,0,0,233,235,1,0,0,0,234,223,1,0,0,0,
        234,235,1,0,0,0,235,236,1,0,0,0,236,237,5,19,0,0,237,238,3,42,21,
        0,238,239,5,4,0,0,239,25,1,0,0,0,240,244,5,20,0,0,241,243,3,28,14,
        0,242,241,1,0,0,0,243,246,1,0,0,0,244,242,1,0,0,0,244,245,1,0,0,
        0,245,247,1,0,0,0,246,244,1,0,0,0,247,248,5,21,0,0,248,27,1,0,0,
        0,249,256,3,6,3,0,250,256,3,30,15,0,251,256,3,34,17,0,252,256,3,
        36,18,0,253,256,3,38,19,0,254,256,3,40,20,0,255,249,1,0,0,0,255,
        250,1,0,0,0,255,251,1,0,0,0,255,252,1,0,0,0,255,253,1,0,0,0,255,
        254,1,0,0,0,256,29,1,0,0,0,257,271,5,22,0,0,258,261,3,74,37,0,259,
        260,5,7,0,0,260,262,3,16,8,0,261,259,1,0,0,0,261,262,1,0,0,0,262,
        265,1,0,0,0,263,264,5,8,0,0,264,266,3,42,21,0,265,263,1,0,0,0,265,
        266,1,0,0,0,266,272,1,0,0,0,267,268,3,32,16,0,268,269,5,8,0,0,269,
        270,3,42,21,0,270,272,1,0,0,0,271,258,1,0,0,0,271,267,1,0,0,0,272,
        273,1,0,0,0,273,274,5,4,0,0,274,31,1,0,0,0,275,276,5,10,0,0,276,
        279,3,74,37,0,277,278,5,2,0,0,278,280,3,74,37,0,279,277,1,0,0,0,
        280,281,1,0,0,0,281,279,1,0,0,0,281,282,1,0,0,0,282,283,1,0,0,0,
        283,284,5,11,0,0,284,33,1,0,0,0,285,286,5,23,0,0,286,287,3,74,37,
        0,287,288,5,24,0,0,288,289,3,42,21,0,289,290,5,25,0,0,290,291,3,
        42,21,0,291,292,3,26,13,0,292,35,1,0,0,0,293,294,5,26,0,0,294,295,
        3,42,21,0,295,303,3,26,13,0,296,297,5,27,0,0,297,298,5,26,0,0,298,
        299,3,42,21,0,299,300,3,26,13,0,300,302,1,0,0,0,301,296,1,0,0,0,
        302,305,1,0,0,0,303,301,1,0,0,0,303,304,1,0,0,0,304,308,1,0,0,0,
        305,303,1,0,0,0,306,307,5,27,0,0,307,309,3,26,13,0,308,306,1,0,0,
        0,308,309,1,0,0,0,309,37,1,0,0,0,310,311,5,28,0,0,311,312,3,42,21,
        0,312,313,5,4,0,0,313,39,1,0,0,0,314,315,3,64,32,0,315,316,7,1,0,
        0,316,317,3,42,21,0,317,318,5,4,0,0,318,41,1,0,0,0,319,324,3,44,
        22,0,320,321,5,39,0,0,321,323,3,44,22,0,322,320,1,0,0,0,323,326,
        1,0,0,0,324,322,1,0,0,0,324,325,1,0,0,0,325,43,1,0,0,0,326,324,1,
        0,0,0,327,332,3,46,23,0,328,329,5,40,0,0,329,331,3,46,23,0,330,328,
        1,0,0,0,331,334,1,0,0,0,332,330,1,0,0,0,332,333,1,0,0,0,333,45,1,
        0,0,0,334,332,1,0,0,0,335,340,3,48,24,0,336,337,5,41,0,0,337,339,
        3,48,24,0,338,336,1,0,0,0,339,342,1,0,0,0,340,338,1,0,0,0,340,341,
        1,0,0,0,341,47,1,0,0,0,342,340,1,0,0,0,343,348,3,50,25,0,344,345,
        5,42,0,0,345,347,3,50,25,0,346,344,1,0,0,0,347,350,1,0,0,0,348,346,
        1,0,0,0,348,349,1,0,0,0,349,49,1,0,0,0,350,348,1,0,0,0,351,356,3,
        52,26,0,352,353,5,43,0,0,353,355,3,52,26,0,354,352,1,0,0,0,355,358,
        1,0,0,0,356,354,1,0,0,0,356,357,1,0,0,0,357,51,1,0,0,0,358,356,1,
        0,0,0,359,364,3,54,27,0,360,361,7,2,0,0,361,363,3,54,27,0,362,360,
        1,0,0,0,363,366,1,0,0,0,364,362,1,0,0,0,364,365,1,0,0,0,365,53,1,
        0,0,0,366,364,1,0,0,0,367,372,3,56,28,0,368,369,7,3,0,0,369,371,
        3,56,28,0,370,368,1,0,0,0,371,374,1,0,0,0,372,370,1,0,0,0,372,373,
        1,0,0,0,373,55,1,0,0,0,374,372,1,0,0,0,375,380,3,58,29,0,376,377,
        7,4,0,0,377,379,3,58,29,0,378,376,1,0,0,0,379,382,1,0,0,0,380,378,
        1,0,0,0,380,381,1,0,0,0,381,57,1,0,0,0,382,380,1,0,0,0,383,388,3,
        60,30,0,384,385,7,5,0,0,385,387,3,60,30,0,386,384,1,0,0,0,387,390,
        1,0,0,0,388,386,1,0,0,0,388,389,1,0,0,0,389,59,1,0,0,0,390,388,1,
        0,0,0,391,396,3,62,31,0,392,393,7,6,0,0,393,395,3,62,31,0,394,392,
        1,0,0,0,395,398,1,0,0,0,396,394,1,0,0,0,396,397,1,0,0,0,397,61,1,
        0,0,0,398,396,1,0,0,0,399,401,7,7,0,0,400,399,1,0,0,0,401,404,1,
        0,0,0,402,400,1,0,0,0,402,403,1,0,0,0,403,405,1,0,0,0,404,402,1,
        0,0,0,405,406,3,64,32,0,406,63,1,0,0,0,407,413,5,62,0,0,408,413,
        3,68,34,0,409,413,3,74,37,0,410,413,3,70,35,0,411,413,3,72,36,0,
        412,407,1,0,0,0,412,408,1,0,0,0,412,409,1,0,0,0,412,410,1,0,0,0,
        412,411,1,0,0,0,413,417,1,0,0,0,414,416,3,66,33,0,415,414,1,0,0,
        0,416,419,1,0,0,0,417,415,1,0,0,0,417,418,1,0,0,0,418,65,1,0,0,0,
        419,417,1,0,0,0,420,421,5,15,0,0,421,424,3,42,21,0,422,423,5,25,
        0,0,423,425,3,42,21,0,424,422,1,0,0,0,424,425,1,0,0,0,425,426,1,
        0,0,0,426,427,5,16,0,0,427,67,1,0,0,0,428,429,3,74,37,0,429,441,
        5,10,0,0,430,435,3,42,21,0,431,432,5,2,0,0,432,434,3,42,21,0,433,
        431,1,0,0,0,434,437,1,0,0,0,435,433,1,0,0,0,435,436,1,0,0,0,436,
        439,1,0,0,0,437,435,1,0,0,0,438,440,5,2,0,0,439,438,1,0,0,0,439,
        440,1,0,0,0,440,442,1,0,0,0,441,430,1,0,0,0,441,442,1,0,0,0,442,
        443,1,0,0,0,443,444,5,11,0,0,444,69,1,0,0,0,445,446,5,15,0,0,446,
        459,3,42,21,0,447,448,5,4,0,0,448,460,3,42,21,0,449,450,5,2,0,0,
        450,452,3,42,21,0,451,449,1,0,0,0,452,455,1,0,0,0,453,451,1,0,0,
        0,453,454,1,0,0,0,454,457,1,0,0,0,455,453,1,0,0,0,456,458,5,2,0,
        0,457,456,1,0,0,0,457,458,1,0,0,0,458,460,1,0,0,0,459,447,1,0,0,
        0,459,453,1,0,0,0,460,461,1,0,0,0,461,462,5,16,0,0,462,71,1,0,0,
        0,463,464,5,10,0,0,464,469,3,42,21,0,465,466,5,2,0,0,466,468,3,42,
        21,0,467,465,1,0,0,0,468,471,1,0,0,0,469,467,1,0,0,0,469,470,1,0,
        0,0,470,472,1,0,0,0,471,469,1,0,0,0,472,473,5,11,0,0,473,73,1,0,
        0,0,474,475,7,8,0,0,475,75,1,0,0,0,51,81,83,94,104,110,117,122,130,
        134,136,149,155,168,172,176,183,191,207,211,213,229,234,244,255,
        261,265,271,281,303,308,324,332,340,348,356,364,372,380,388,396,
        402,412,417,424,435,439,441,453,457,459,469
    ]

class CircuitParser ( Parser ):

    grammarFileName = "Circuit.g4"

    atn = ATNDeserializer().deserialize(serializedATN())

    decisionsToDFA = [ DFA(ds, i) for i, ds in enumerate(atn.decisionToState) ]

    sharedContextCache = PredictionContextCache()

    literalNames = [ "<INVALID>", "'import'", "','", "'from'", "';'", "'as'", 
                     "'const'", "':'", "'='", "'fn'", "'('", "')'", "'->'", 
                     "'<'", "'>'", "'['", "']'", "'test'", "'assert'", "'=='", 
                     "'{'", "'}'", "'let'", "'for'", "'in'", "'..'", "'if'", 
                     "'else'", "'return'", "'^='", "'&='", "'|='", "'<<='", 
                     "'>>='", "'<<<='", "'>>>='", "'+='", "'-='", "'*='", 
                     "'||'", "'&&'", "'|'", "'^'", "'&'", "'!='", "'<='", 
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
                      "<INVALID>", "<INVALID>", "EXPORT", "PUBLIC", "SECRET", 
                      "NAME", "NUMBER", "STRING", "SPACE", "LINE_COMMENT", 
                      "BLOCK_COMMENT", "OPEN_COMMENT", "STRAY" ]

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
    RULE_assertion = 12
    RULE_block = 13
    RULE_statement = 14
    RULE_declaration = 15
    RULE_unpacked = 16
    RULE_loop = 17
    RULE_conditional = 18
    RULE_returnStatement = 19
    RULE_assignment = 20
    RULE_expression = 21
    RULE_conjunction = 22
    RULE_bitOr = 23
    RULE_bitXor = 24
    RULE_bitAnd = 25
    RULE_equality = 26
    RULE_comparison = 27
    RULE_shift = 28
    RULE_additive = 29
    RULE_multiplicative = 30
    RULE_unary = 31
    RULE_postfix = 32
    RULE_subscript = 33
    RULE_call = 34
    RULE_array = 35
    RULE_group = 36
    RULE_name = 37

    ruleNames =  [ "module", "importItem", "importName", "constant", "function", 
                   "generics", "parameter", "results", "typeName", "testItem", 
                   "portValues", "portValue", "assertion", "block", "statement", 
                   "declaration", "unpacked", "loop", "conditional", "returnStatement", 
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
    T__56=57
    EXPORT=58
    PUBLIC=59
    SECRET=60
    NAME=61
    NUMBER=62
    STRING=63
    SPACE=64
    LINE_COMMENT=65
    BLOCK_COMMENT=66
    OPEN_COMMENT=67
    STRAY=68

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
            self.state = 83
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 288230376152105538) != 0):
                self.state = 81
                self._errHandler.sync(self)
                token = self._input.LA(1)
                if token in [1]:
                    self.state = 76
                    self.importItem()
                    pass
                elif token in [6]:
                    self.state = 77
                    self.constant()
                    pass
                elif token in [9, 58]:
                    self.state = 78
                    self.function()
                    pass
                elif token in [17]:
                    self.state = 79
                    self.testItem()
                    pass
                elif token in [18]:
                    self.state = 80
                    self.assertion()
                    pass
                else:
                    raise NoViableAltException(self)

                self.state = 85
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 86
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
            self.state = 88
            self.match(CircuitParser.T__0)
            self.state = 89
            self.importName()
            self.state = 94
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 90
                self.match(CircuitParser.T__1)
                self.state = 91
                self.importName()
                self.state = 96
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 97
            self.match(CircuitParser.T__2)
            self.state = 98
            self.match(CircuitParser.STRING)
            self.state = 99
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
            self.state = 101
            self.name()
            self.state = 104
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==5:
                self.state = 102
                self.match(CircuitParser.T__4)
                self.state = 103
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
            self.state = 106
            self.match(CircuitParser.T__5)
            self.state = 107
            self.name()
            self.state = 110
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==7:
                self.state = 108
                self.match(CircuitParser.T__6)
                self.state = 109
                self.typeName()


            self.state = 112
            self.match(CircuitParser.T__7)
            self.state = 113
            self.expression()
            self.state = 114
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
            self.state = 117
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==58:
                self.state = 116
                self.match(CircuitParser.EXPORT)


            self.state = 119
            self.match(CircuitParser.T__8)
            self.state = 120
            self.name()
            self.state = 122
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==13:
                self.state = 121
                self.generics()


            self.state = 124
            self.match(CircuitParser.T__9)
            self.state = 136
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & 4323455642292846634) != 0):
                self.state = 125
                self.parameter()
                self.state = 130
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,7,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 126
                        self.match(CircuitParser.T__1)
                        self.state = 127
                        self.parameter() 
                    self.state = 132
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,7,self._ctx)

                self.state = 134
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 133
                    self.match(CircuitParser.T__1)




            self.state = 138
            self.match(CircuitParser.T__10)
            self.state = 139
            self.match(CircuitParser.T__11)
            self.state = 140
            self.results()
            self.state = 141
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
            self.state = 143
            self.match(CircuitParser.T__12)
            self.state = 144
            self.name()
            self.state = 149
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 145
                self.match(CircuitParser.T__1)
                self.state = 146
                self.name()
                self.state = 151
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 152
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
            self.state = 155
            self._errHandler.sync(self)
            la_ = self._interp.adaptivePredict(self._input,11,self._ctx)
            if la_ == 1:
                self.state = 154
                localctx.secrecy = self._input.LT(1)
                _la = self._input.LA(1)
                if not(_la==59 or _la==60):
                    localctx.secrecy = self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()


            self.state = 157
            self.name()
            self.state = 158
            self.match(CircuitParser.T__6)
            self.state = 159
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
            self.state = 176
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [61]:
                self.enterOuterAlt(localctx, 1)
                self.state = 161
                self.typeName()
                pass
            elif token in [10]:
                self.enterOuterAlt(localctx, 2)
                self.state = 162
                self.match(CircuitParser.T__9)
                self.state = 163
                self.parameter()
                self.state = 168
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,12,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 164
                        self.match(CircuitParser.T__1)
                        self.state = 165
                        self.parameter() 
                    self.state = 170
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,12,self._ctx)

                self.state = 172
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 171
                    self.match(CircuitParser.T__1)


                self.state = 174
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
            self.state = 178
            self.match(CircuitParser.NAME)
            self.state = 183
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==13:
                self.state = 179
                self.match(CircuitParser.T__12)
                self.state = 180
                self.additive()
                self.state = 181
                self.match(CircuitParser.T__13)


            self.state = 191
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==15:
                self.state = 185
                self.match(CircuitParser.T__14)
                self.state = 186
                self.expression()
                self.state = 187
                self.match(CircuitParser.T__15)
                self.state = 193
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
            self.state = 194
            self.match(CircuitParser.T__16)
            self.state = 195
            self.name()
            self.state = 196
            self.portValues()
            self.state = 197
            self.match(CircuitParser.T__11)
            self.state = 198
            self.portValues()
            self.state = 199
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
            self.state = 201
            self.match(CircuitParser.T__9)
            self.state = 213
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & 4323455642292846634) != 0):
                self.state = 202
                self.portValue()
                self.state = 207
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,17,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 203
                        self.match(CircuitParser.T__1)
                        self.state = 204
                        self.portValue() 
                    self.state = 209
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,17,self._ctx)

                self.state = 211
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 210
                    self.match(CircuitParser.T__1)




            self.state = 215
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
            self.state = 217
            self.name()
            self.state = 218
            self.match(CircuitParser.T__7)
            self.state = 219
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
        self.enterRule(localctx, 24, self.RULE_assertion)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 221
            self.match(CircuitParser.T__17)
            self.state = 222
            self.name()
            self.state = 234
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==13:
                self.state = 223
                self.match(CircuitParser.T__12)
                self.state = 224
                self.additive()
                self.state = 229
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                while _la==2:
                    self.state = 225
                    self.match(CircuitParser.T__1)
                    self.state = 226
                    self.additive()
                    self.state = 231
                    self._errHandler.sync(self)
                    _la = self._input.LA(1)

                self.state = 232
                self.match(CircuitParser.T__13)


            self.state = 236
            self.match(CircuitParser.T__18)
            self.state = 237
            self.expression()
            self.state = 238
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
        self.enterRule(localctx, 26, self.RULE_block)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 240
            self.match(CircuitParser.T__19)
            self.state = 244
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 8935141661068395626) != 0):
                self.state = 241
                self.statement()
                self.state = 246
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 247
            self.match(CircuitParser.T__20)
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
        self.enterRule(localctx, 28, self.RULE_statement)
        try:
            self.state = 255
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [6]:
                self.enterOuterAlt(localctx, 1)
                self.state = 249
                self.constant()
                pass
            elif token in [22]:
                self.enterOuterAlt(localctx, 2)
                self.state = 250
                self.declaration()
                pass
            elif token in [23]:
                self.enterOuterAlt(localctx, 3)
                self.state = 251
                self.loop()
                pass
            elif token in [26]:
                self.enterOuterAlt(localctx, 4)
                self.state = 252
                self.conditional()
                pass
            elif token in [28]:
                self.enterOuterAlt(localctx, 5)
                self.state = 253
                self.returnStatement()
                pass
            elif token in [1, 3, 5, 10, 15, 17, 18, 24, 58, 59, 60, 61, 62]:
                self.enterOuterAlt(localctx, 6)
                self.state = 254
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
        self.enterRule(localctx, 30, self.RULE_declaration)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 257
            self.match(CircuitParser.T__21)
            self.state = 271
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [1, 3, 5, 17, 18, 24, 58, 59, 60, 61]:
                self.state = 258
                self.name()
                self.state = 261
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==7:
                    self.state = 259
                    self.match(CircuitParser.T__6)
                    self.state = 260
                    self.typeName()


                self.state = 265
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==8:
                    self.state = 263
                    self.match(CircuitParser.T__7)
                    self.state = 264
                    self.expression()


                pass
            elif token in [10]:
                self.state = 267
                self.unpacked()
                self.state = 268
                self.match(CircuitParser.T__7)
                self.state = 269
                self.expression()
                pass
            else:
                raise NoViableAltException(self)

            self.state = 273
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
        self.enterRule(localctx, 32, self.RULE_unpacked)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 275
            self.match(CircuitParser.T__9)
            self.state = 276
            self.name()
            self.state = 279 
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while True:
                self.state = 277
                self.match(CircuitParser.T__1)
                self.state = 278
                self.name()
                self.state = 281 
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if not (_la==2):
                    break

            self.state = 283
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
        self.enterRule(localctx, 34, self.RULE_loop)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 285
            self.match(CircuitParser.T__22)
            self.state = 286
            self.name()
            self.state = 287
            self.match(CircuitParser.T__23)
            self.state = 288
            self.expression()
            self.state = 289
            self.match(CircuitParser.T__24)
            self.state = 290
            self.expression()
            self.state = 291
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
        self.enterRule(localctx, 36, self.RULE_conditional)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 293
            self.match(CircuitParser.T__25)
            self.state = 294
            self.expression()
            self.state = 295
            self.block()
            self.state = 303
            self._errHandler.sync(self)
            _alt = self._interp.adaptivePredict(self._input,28,self._ctx)
            while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                if _alt==1:
                    self.state = 296
                    self.match(CircuitParser.T__26)
                    self.state = 297
                    self.match(CircuitParser.T__25)
                    self.state = 298
                    self.expression()
                    self.state = 299
                    self.block() 
                self.state = 305
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,28,self._ctx)

            self.state = 308
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==27:
                self.state = 306
                self.match(CircuitParser.T__26)
                self.state = 307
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
        self.enterRule(localctx, 38, self.RULE_returnStatement)
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 310
            self.match(CircuitParser.T__27)
            self.state = 311
            self.expression()
            self.state = 312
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
        self.enterRule(localctx, 40, self.RULE_assignment)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 314
            self.postfix()
            self.state = 315
            localctx.operator = self._input.LT(1)
            _la = self._input.LA(1)
            if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 549218943232) != 0)):
                localctx.operator = self._errHandler.recoverInline(self)
            else:
                self._errHandler.reportMatch(self)
                self.consume()
            self.state = 316
            self.expression()
            self.state = 317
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
        self.enterRule(localctx, 42, self.RULE_expression)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 319
            self.conjunction()
            self.state = 324
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==39:
                self.state = 320
                self.match(CircuitParser.T__38)
                self.state = 321
                self.conjunction()
                self.state = 326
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
        self.enterRule(localctx, 44, self.RULE_conjunction)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 327
            self.bitOr()
            self.state = 332
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==40:
                self.state = 328
                self.match(CircuitParser.T__39)
                self.state = 329
                self.bitOr()
                self.state = 334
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
        self.enterRule(localctx, 46, self.RULE_bitOr)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 335
            self.bitXor()
            self.state = 340
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==41:
                self.state = 336
                self.match(CircuitParser.T__40)
                self.state = 337
                self.bitXor()
                self.state = 342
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
        self.enterRule(localctx, 48, self.RULE_bitXor)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 343
            self.bitAnd()
            self.state = 348
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==42:
                self.state = 344
                self.match(CircuitParser.T__41)
                self.state = 345
                self.bitAnd()
                self.state = 350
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
        self.enterRule(localctx, 50, self.RULE_bitAnd)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 351
            self.equality()
            self.state = 356
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==43:
                self.state = 352
                self.match(CircuitParser.T__42)
                self.state = 353
                self.equality()
                self.state = 358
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
        self.enterRule(localctx, 52, self.RULE_equality)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 359
            self.comparison()
            self.state = 364
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==19 or _la==44:
                self.state = 360
                _la = self._input.LA(1)
                if not(_la==19 or _la==44):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 361
                self.comparison()
                self.state = 366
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
        self.enterRule(localctx, 54, self.RULE_comparison)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 367
            self.shift()
            self.state = 372
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 105553116291072) != 0):
                self.state = 368
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 105553116291072) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 369
                self.shift()
                self.state = 374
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
        self.enterRule(localctx, 56, self.RULE_shift)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 375
            self.additive()
            self.state = 380
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 2111062325329920) != 0):
                self.state = 376
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 2111062325329920) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 377
                self.additive()
                self.state = 382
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
        self.enterRule(localctx, 58, self.RULE_additive)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 383
            self.multiplicative()
            self.state = 388
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==51 or _la==52:
                self.state = 384
                _la = self._input.LA(1)
                if not(_la==51 or _la==52):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 385
                self.multiplicative()
                self.state = 390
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
        self.enterRule(localctx, 60, self.RULE_multiplicative)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 391
            self.unary()
            self.state = 396
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 63050394783186944) != 0):
                self.state = 392
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 63050394783186944) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 393
                self.unary()
                self.state = 398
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
        self.enterRule(localctx, 62, self.RULE_unary)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 402
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while (((_la) & ~0x3f) == 0 and ((1 << _la) & 220676381741154304) != 0):
                self.state = 399
                _la = self._input.LA(1)
                if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 220676381741154304) != 0)):
                    self._errHandler.recoverInline(self)
                else:
                    self._errHandler.reportMatch(self)
                    self.consume()
                self.state = 404
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 405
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
        self.enterRule(localctx, 64, self.RULE_postfix)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 412
            self._errHandler.sync(self)
            la_ = self._interp.adaptivePredict(self._input,41,self._ctx)
            if la_ == 1:
                self.state = 407
                self.match(CircuitParser.NUMBER)
                pass

            elif la_ == 2:
                self.state = 408
                self.call()
                pass

            elif la_ == 3:
                self.state = 409
                self.name()
                pass

            elif la_ == 4:
                self.state = 410
                self.array()
                pass

            elif la_ == 5:
                self.state = 411
                self.group()
                pass


            self.state = 417
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==15:
                self.state = 414
                self.subscript()
                self.state = 419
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
        self.enterRule(localctx, 66, self.RULE_subscript)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 420
            self.match(CircuitParser.T__14)
            self.state = 421
            self.expression()
            self.state = 424
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if _la==25:
                self.state = 422
                self.match(CircuitParser.T__24)
                self.state = 423
                self.expression()


            self.state = 426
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
        self.enterRule(localctx, 68, self.RULE_call)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 428
            self.name()
            self.state = 429
            self.match(CircuitParser.T__9)
            self.state = 441
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            if (((_la) & ~0x3f) == 0 and ((1 << _la) & 9155818042461422634) != 0):
                self.state = 430
                self.expression()
                self.state = 435
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,44,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 431
                        self.match(CircuitParser.T__1)
                        self.state = 432
                        self.expression() 
                    self.state = 437
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,44,self._ctx)

                self.state = 439
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 438
                    self.match(CircuitParser.T__1)




            self.state = 443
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
        self.enterRule(localctx, 70, self.RULE_array)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 445
            self.match(CircuitParser.T__14)
            self.state = 446
            self.expression()
            self.state = 459
            self._errHandler.sync(self)
            token = self._input.LA(1)
            if token in [4]:
                self.state = 447
                localctx.repeated = self.match(CircuitParser.T__3)
                self.state = 448
                self.expression()
                pass
            elif token in [2, 16]:
                self.state = 453
                self._errHandler.sync(self)
                _alt = self._interp.adaptivePredict(self._input,47,self._ctx)
                while _alt!=2 and _alt!=ATN.INVALID_ALT_NUMBER:
                    if _alt==1:
                        self.state = 449
                        self.match(CircuitParser.T__1)
                        self.state = 450
                        self.expression() 
                    self.state = 455
                    self._errHandler.sync(self)
                    _alt = self._interp.adaptivePredict(self._input,47,self._ctx)

                self.state = 457
                self._errHandler.sync(self)
                _la = self._input.LA(1)
                if _la==2:
                    self.state = 456
                    self.match(CircuitParser.T__1)


                pass
            else:
                raise NoViableAltException(self)

            self.state = 461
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
        self.enterRule(localctx, 72, self.RULE_group)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 463
            self.match(CircuitParser.T__9)
            self.state = 464
            self.expression()
            self.state = 469
            self._errHandler.sync(self)
            _la = self._input.LA(1)
            while _la==2:
                self.state = 465
                self.match(CircuitParser.T__1)
                self.state = 466
                self.expression()
                self.state = 471
                self._errHandler.sync(self)
                _la = self._input.LA(1)

            self.state = 472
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
        self.enterRule(localctx, 74, self.RULE_name)
        self._la = 0 # Token type
        try:
            self.enterOuterAlt(localctx, 1)
            self.state = 474
            _la = self._input.LA(1)
            if not((((_la) & ~0x3f) == 0 and ((1 << _la) & 4323455642292846634) != 0)):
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





