# The tree of sound sources, after section 1 of Gnyś et al. (doi:10.34808/wr60-jz83).
#
# A branch is `LEVEL: [label, other names...]`, with any of:
#   below:    further branches
#   species:  scientific name -> other names. The genus is added from the name.
#   kinds:    label -> other names, for sources that are not animals. They stand at the level of species.
# Names match without regard to case, spacing, punctuation, a plural s, grey/gray and harbour/harbor.
# Labels are stored in datasets and models: add other names freely, but do not respell a label.

- origin: [Anthropophony]
  below:
    - coarse: [Anthropogenic, anthropogenic sounds, anthropogenic noise, man-made]
      below:
        - family: [Vessels, vessel noise, boat, boat noise]
          kinds:
            Ship: [ship noise, shipping, commercial shipping, large ship, large commercial ship, cargo ship]
            Outboard motor: [outboard]
            Personal watercraft: [jet ski]
            Icebreaker: []
            Submarine: []
        - family: [Sonar, active sonar]
          kinds:
            Mid-frequency sonar: [mid-frequency active sonar, MFA sonar]
            SURTASS: [SURTASS LFA, SURTASS LFA sonar]
            Echosounder: [multibeam echosounder]
            Side-scan sonar: []
            Pinger: []
        - family: [Survey sources]
          kinds:
            Airgun: [seismic airgun]
            ATOC: [acoustic thermometry of ocean climate]
            Acoustic tomography: [tomography, ocean acoustic tomography]
        - family: [Construction]
          kinds:
            Dredging: []
            Drilling: []
            Pile driving: []
            Bubble curtain: []
        - family: [Turbines]
          kinds:
            Wind turbine: []
            Tidal turbine: []
        - family: [Ordnance]
          kinds:
            Explosive: [explosion, explosive sound sources]
            Seal bomb: []
            Torpedo: [torpedoes]
      kinds:
        Underwater breathing apparatus: [scuba, scuba diver]

- origin: [Geophony]
  below:
    - coarse: [Natural, natural events, other natural sounds]
      below:
        - family: [Ice, sea ice]
          kinds:
            Ice cracking: []
            Iceberg: [iceberg collision, iceberg tremor]
            Ice calving: [glacier calving]
        - family: [Weather]
          kinds:
            Rain: [rainfall]
            Wind: []
            Waves: [waves on beach, surf]
            Wind and waves: [wind waves]
            Hurricane: [typhoon]
            Lightning: []
        - family: [Geological]
          kinds:
            Earthquake: []
            Volcanic eruption: [volcano, volcanoes]
            Hydrothermal vents: [thermal vents]

- origin: [Biophony, animals]
  below:
    - coarse: [Marine mammals, mammals]
      below:
        - coarse: [Whales, cetaceans, Cetacea]
          below:
            - category: [Baleen whales, baleen, Mysticeti, mysticetes]
              below:
                - family: [Balaenidae]
                  species:
                    Balaena mysticetus: [bowhead whale, bowhead]
                  below:
                    - genus: [Eubalaena, right whale]
                      species:
                        Eubalaena australis: [southern right whale]
                        Eubalaena glacialis: [North Atlantic right whale, northern right whale, NARW]
                        Eubalaena japonica: [North Pacific right whale]
                - family: [Balaenopteridae, rorquals]
                  species:
                    Balaenoptera acutorostrata: [minke whale, minke, common minke whale]
                    Balaenoptera bonaerensis: [Antarctic minke whale]
                    Balaenoptera borealis: [sei whale, sei]
                    Balaenoptera edeni: [Bryde's whale, Balaenoptera brydei]
                    Balaenoptera musculus: [blue whale]
                    Balaenoptera omurai: [Omura's whale]
                    Balaenoptera physalus: [fin whale, finback whale, finback, "Fin, Finback Whale"]
                    Balaenoptera ricei: [Rice's whale]
                    Megaptera novaeangliae: [humpback whale, humpback]
                - family: [Cetotheriidae, Neobalaenidae]
                  species:
                    Caperea marginata: [pygmy right whale]
                - family: [Eschrichtiidae]
                  species:
                    Eschrichtius robustus: [gray whale]
            - category: [Toothed whales, toothed, Odontoceti, odontocetes]
              below:
                - family: [Delphinidae, dolphins, delphinids, oceanic dolphins]
                  species:
                    Cephalorhynchus commersonii: [Commerson's dolphin]
                    Cephalorhynchus heavisidii: [Heaviside's dolphin]
                    Cephalorhynchus hectori: [Hector's dolphin]
                    Delphinus bairdii:
                      [long-beaked common dolphin, Long Beaked (Pacific) Common Dolphin, Delphinus capensis]
                    Delphinus delphis: [common dolphin, short-beaked common dolphin]
                    Feresa attenuata: [pygmy killer whale]
                    Grampus griseus: [Risso's dolphin, "Grampus, Risso's Dolphin"]
                    Lagenodelphis hosei: [Fraser's dolphin]
                    Lagenorhynchus acutus: [Atlantic white-sided dolphin, white-sided dolphin, Leucopleurus acutus]
                    Lagenorhynchus albirostris: [white-beaked dolphin]
                    Lagenorhynchus australis: [Peale's dolphin]
                    Lagenorhynchus obliquidens: [Pacific white-sided dolphin]
                    Lagenorhynchus obscurus: [dusky dolphin]
                    Lissodelphis borealis: [northern right whale dolphin]
                    Orcaella brevirostris: [Irrawaddy dolphin]
                    Orcinus orca: [killer whale, orca]
                    Peponocephala electra: [melon-headed whale]
                    Pseudorca crassidens: [false killer whale]
                    # Watkins's two names for BD12A point to different animals, so it is merged with neither.
                    Sotalia borneensis: [Irawaddy Dolphin]
                    Sotalia fluviatilis: [tucuxi, tucuxi dolphin]
                    Sotalia guianensis: [Guiana dolphin]
                    Sousa chinensis: [Indo-Pacific humpback dolphin, Chinese white dolphin]
                    Sousa sahulensis: [Australian humpback dolphin]
                    Stenella attenuata: [pantropical spotted dolphin, Pantropical Spotted Doplhin]
                    Stenella clymene: [Clymene dolphin]
                    Stenella coeruleoalba: [striped dolphin]
                    Stenella frontalis: [Atlantic spotted dolphin]
                    Stenella longirostris: [spinner dolphin]
                    Steno bredanensis: [rough-toothed dolphin]
                    Tursiops aduncus: [Indo-Pacific bottlenose dolphin]
                    Tursiops truncatus: [bottlenose dolphin, common bottlenose dolphin, Tursiops gilli]
                  below:
                    - genus: [Globicephala, pilot whale]
                      species:
                        Globicephala macrorhynchus:
                          [short-finned pilot whale, Short-Finned (Pacific) Pilot Whale, Globicephala scammoni]
                        Globicephala melas: [long-finned pilot whale, Globicephala melaena, Globicephala edwardii]
                - family: [Iniidae]
                  species:
                    Inia geoffrensis: [Amazon river dolphin, boto, boutu, "Boutu, Amazon River Dolphin"]
                - family: [Kogiidae]
                  species:
                    Kogia breviceps: [pygmy sperm whale]
                    Kogia sima: [dwarf sperm whale]
                - family: [Lipotidae]
                  species:
                    Lipotes vexillifer: [baiji, Chinese river dolphin, Yangtze river dolphin]
                - family: [Monodontidae]
                  species:
                    Delphinapterus leucas: [beluga, beluga whale, white whale, "Beluga, White Whale"]
                    Monodon monoceros: [narwhal]
                - family: [Phocoenidae, porpoises]
                  species:
                    Neophocaena phocaenoides: [finless porpoise, Indo-Pacific finless porpoise]
                    Phocoena phocoena: [harbor porpoise]
                    Phocoena sinus: [vaquita]
                    Phocoenoides dalli: [Dall's porpoise]
                - family: [Physeteridae]
                  species:
                    Physeter macrocephalus: [sperm whale, cachalot, Physeter catodon]
                - family: [Platanistidae]
                  species:
                    Platanista gangetica: [Ganges river dolphin]
                - family: [Ziphiidae, beaked whales]
                  species:
                    Berardius bairdii: [Baird's beaked whale]
                    Hyperoodon ampullatus: [northern bottlenose whale]
                    Mesoplodon bidens: [Sowerby's beaked whale]
                    Mesoplodon densirostris: [Blainville's beaked whale]
                    Mesoplodon europaeus: [Gervais's beaked whale, Gervais' beaked whale]
                    Ziphius cavirostris: [Cuvier's beaked whale, goose-beaked whale]
        - coarse: [Pinnipeds, Pinnipedia, seals]
          below:
            - family: [Odobenidae]
              species:
                Odobenus rosmarus: [walrus, walruses]
            - family: [Otariidae, eared seals, otariids, sea lions, fur seals]
              species:
                Arctocephalus forsteri: [New Zealand fur seal]
                Arctocephalus gazella: [Antarctic fur seal]
                Arctocephalus philippii: [Juan Fernandez fur seal]
                Callorhinus ursinus: [northern fur seal]
                Eumetopias jubatus: [Steller sea lion, Steller's sea lion]
                Zalophus californianus: [California sea lion]
            - family: [Phocidae, true seals, phocids]
              species:
                Cystophora cristata: [hooded seal]
                Erignathus barbatus: [bearded seal]
                Halichoerus grypus: [gray seal]
                Histriophoca fasciata: [ribbon seal, Phoca fasciata]
                Hydrurga leptonyx: [leopard seal]
                Leptonychotes weddellii: [Weddell seal, Leptonychotes weddelli]
                Lobodon carcinophaga: [crabeater seal, Lobodon carcinophagus]
                Mirounga angustirostris: [northern elephant seal]
                Mirounga leonina: [southern elephant seal]
                Monachus monachus: [Mediterranean monk seal]
                Neomonachus schauinslandi: [Hawaiian monk seal, Monachus schauinslandi]
                Ommatophoca rossii: [Ross seal, Ommatophoca rossi]
                Pagophilus groenlandicus: [harp seal, Phoca groenlandica]
                Phoca largha: [spotted seal]
                Phoca vitulina: [harbor seal, common seal]
                Pusa hispida: [ringed seal, Phoca hispida, Phoca hispidia]
        - coarse: [Other mammals]
          below:
            - category: [Sirenians, Sirenia]
              below:
                - family: [Dugongidae]
                  species:
                    Dugong dugon: []
                - family: [Trichechidae, manatees]
                  species:
                    Trichechus inunguis: [Amazonian manatee]
                    Trichechus manatus: [West Indian manatee, Florida manatee]
            - family: [Mustelidae, otters]
              species:
                Enhydra lutris: [sea otter]
            - family: [Ursidae]
              species:
                Ursus maritimus: [polar bear]
    - coarse: [Invertebrates, marine invertebrates]
      below:
        - family: [Alpheidae, snapping shrimp]
          species:
            Alpheus heterochaelis: [bigclaw snapping shrimp]
        - family: [Echinometridae]
          species:
            Evechinus chloroticus: [kina, New Zealand sea urchin]
        - family: [Hemisquillidae]
          species:
            Hemisquilla californiensis: [California mantis shrimp]
        - family: [Ocypodidae]
          species:
            Ocypode quadrata: [Atlantic ghost crab]
        - family: [Palinuridae, spiny lobster]
          species:
            Palinurus elephas: [European spiny lobster]
            Panulirus argus: [Caribbean spiny lobster]
            Panulirus interruptus: [California spiny lobster]
        - family: [Pectinidae, scallops]
          species:
            Pecten maximus: [great scallop]
    - coarse: [Fish, fishes]
      below:
        - family: [Batrachoididae, toadfish]
          species:
            Halobatrachus didactylus: [Lusitanian toadfish]
            Opsanus beta: [Gulf toadfish]
            Opsanus tau: [oyster toadfish]
            Porichthys notatus: [plainfin midshipman]
        - family: [Epinephelidae, groupers]
          species:
            Epinephelus guttatus: [red hind]
            Epinephelus itajara: [goliath grouper]
            Epinephelus morio: [red grouper]
            Epinephelus striatus: [Nassau grouper]
        - family: [Gadidae]
          species:
            Gadus morhua: [Atlantic cod]
            Melanogrammus aeglefinus: [haddock]
        - family: [Sciaenidae, croakers]
          species:
            Bairdiella chrysoura: [silver perch]
            Cynoscion nebulosus: [spotted seatrout]
            Cynoscion regalis: [weakfish]
            Micropogonias undulatus: [Atlantic croaker]
            Pogonias cromis: [black drum]
            Sciaenops ocellatus: [red drum]
