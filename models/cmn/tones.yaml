format: 1
crc32: 3234028679
worst_prompt_fit: -4.0
worst_syllable_fit: -7.05
neutral_shares: {a: 0.02, ba: 0.04, bai: 0.01, ban: 0.01, bian: 0.06, bing: 0.01, bo: 0.02, bu: 0.03, cai: 0.02, chou: 0.08,
  chu: 0.02, cun: 0.04, dang: 0.01, dao: 0.01, de: 0.87, di: 0.01, du: 0.02, fa: 0.01, fan: 0.01, fang: 0.02, fen: 0.14,
  fu: 0.03, gang: 0.01, ge: 0.25, gu: 0.03, guo: 0.01, hai: 0.01, hao: 0.01, hou: 0.02, hu: 0.07, hua: 0.01, huan: 0.04,
  huo: 0.03, ji: 0.02, jie: 0.01, jing: 0.01, jiu: 0.01, kan: 0.02, kou: 0.01, kuai: 0.06, la: 0.01, lai: 0.06, lao: 0.03,
  le: 0.81, lei: 0.01, li: 0.02, liang: 0.03, long: 0.01, ma: 0.09, mao: 0.02, me: 0.85, men: 0.51, mian: 0.01, mo: 0.01,
  na: 0.01, nai: 0.02, nan: 0.01, nang: 0.04, nao: 0.04, ne: 0.06, niang: 0.07, niu: 0.02, nv: 0.01, pai: 0.01, peng: 0.04,
  po: 0.04, qi: 0.02, qing: 0.01, qu: 0.01, ren: 0.01, shang: 0.04, shao: 0.01, sheng: 0.03, shi: 0.01, si: 0.01, sou: 0.04,
  su: 0.01, suo: 0.01, tai: 0.01, tao: 0.06, teng: 0.1, ti: 0.01, tiao: 0.01, tou: 0.18, tu: 0.01, tuo: 0.01, wa: 0.02,
  wu: 0.01, xi: 0.04, xia: 0.01, xie: 0.01, xing: 0.01, xiong: 0.02, xun: 0.01, ye: 0.01, ying: 0.01, you: 0.01, ze: 0.02,
  zhe: 0.17, zhi: 0.01, zi: 0.29}
common_syllables: a ai an ang ao ba bai ban bang bao bei ben beng bi bian biao bie bin bing bo bu ca cai can cang cao
  ce cen ceng cha chai chan chang chao che chen cheng chi chong chou chu chuai chuan chuang chui chun chuo ci cong cou
  cu cuan cui cun cuo da dai dan dang dao de deng di dian diao die ding diu dong dou du duan dui dun duo e ei en er fa
  fan fang fei fen feng fo fou fu ga gai gan gang gao ge gei gen geng gong gou gu gua guai guan guang gui gun guo ha hai
  han hang hao he hei hen heng hong hou hu hua huai huan huang hui hun huo ji jia jian jiang jiao jie jin jing jiong jiu
  ju juan jue jun ka kai kan kang kao ke ken keng kong kou ku kua kuai kuan kuang kui kun kuo la lai lan lang lao le lei
  leng li lia lian liang liao lie lin ling liu lo long lou lu luan lun luo lv lve ma mai man mang mao me mei men meng
  mi mian miao mie min ming miu mo mou mu na nai nan nang nao ne nei nen neng ni nian niang niao nie nin ning niu nong
  nu nuan nuo nv nve o ou pa pai pan pang pao pei pen peng pi pian piao pie pin ping po pou pu qi qia qian qiang qiao
  qie qin qing qiong qiu qu quan que qun ran rang rao re ren reng ri rong rou ru ruan rui run ruo sa sai san sang sao
  se sen seng sha shai shan shang shao she shen sheng shi shou shu shua shuai shuan shuang shui shun shuo si song sou
  su suan sui sun suo ta tai tan tang tao te teng ti tian tiao tie ting tong tou tu tuan tui tun tuo wa wai wan wang wei
  wen weng wo wu xi xia xian xiang xiao xie xin xing xiong xiu xu xuan xue xun ya yan yang yao ye yi yin ying yo yong
  you yu yuan yue yun za zai zan zang zao ze zei zen zeng zha zhai zhan zhang zhao zhe zhen zheng zhi zhong zhou zhu zhua
  zhuai zhuan zhuang zhui zhun zhuo zi zong zou zu zuan zui zun zuo
rare_syllables: cei chua dei den dia diang eng fe fiao i ie in ing iu kei len lvan lvn muo nia nou nun ong rei rua sei
  shei shong tei u ui un v ve vn yai zhei
