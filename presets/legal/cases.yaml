# Ten sample cases in the form of Les Audits-Affaires, none taken from it.
# A model wrote them and nobody has reviewed them: they are not legal advice, and may be wrong or out of date.

- id: comptes-annuels
  scenario_type: societes
  question: Je gère une SARL de menuiserie à Rennes dont l'exercice s'est clos le 31 décembre. Que dois-je faire pour les comptes annuels ?
  action_requise: Faire approuver les comptes par l'assemblée des associés, puis les déposer au greffe, parce que les articles L. 223-26 et L. 232-22 du Code de commerce l'imposent.
  delai_legal: Réunir l'assemblée dans les six mois de la clôture, puis déposer dans le mois qui suit (deux mois en ligne), parce que les articles L. 223-26 et L. 232-22 du Code de commerce fixent ces délais.
  documents_obligatoires: Les comptes annuels, la proposition d'affectation du résultat et la résolution votée, parce que l'article L. 232-22 du Code de commerce en exige le dépôt.
  impact_financier: Des frais de greffe de quelques dizaines d'euros, parce que le dépôt prévu par l'article L. 232-22 du Code de commerce est payant.
  consequences_non_conformite: Une injonction de déposer sous astreinte et une amende de 1 500 euros, parce que les articles L. 123-5-1 et R. 247-3 du Code de commerce sanctionnent le défaut de dépôt.
  origin: model
  reviewed: false

- id: facture-impayee
  scenario_type: contrats
  question: Un client professionnel n'a pas réglé une facture de 8 000 euros échue depuis un mois. Que peut réclamer mon imprimerie ?
  action_requise: Mettre le client en demeure, puis demander une injonction de payer, parce que l'article 1344 du Code civil et l'article 1405 du Code de procédure civile ouvrent ces voies.
  delai_legal: Agir dans les cinq ans, parce que l'article L. 110-4 du Code de commerce fixe la prescription entre commerçants.
  documents_obligatoires: La commande, la preuve de la livraison et la facture, parce que l'article 1353 du Code civil met la preuve à la charge du créancier.
  impact_financier: Des pénalités de retard et une indemnité forfaitaire de 40 euros, parce que les articles L. 441-10 et D. 441-5 du Code de commerce les rendent exigibles sans rappel.
  consequences_non_conformite: Le client encourt une amende administrative allant jusqu'à deux millions d'euros pour une société, parce que l'article L. 441-16 du Code de commerce sanctionne le dépassement des délais de paiement.
  origin: model
  reviewed: false

- id: rupture-conventionnelle
  scenario_type: travail
  question: Ma salariée en CDI depuis quatre ans et moi voulons nous séparer d'un commun accord. Comment procéder dans ma boulangerie ?
  action_requise: Tenir au moins un entretien, signer une convention et la faire homologuer, parce que les articles L. 1237-12 et L. 1237-14 du Code du travail l'exigent.
  delai_legal: Quinze jours calendaires de rétractation, puis quinze jours ouvrables d'instruction, parce que les articles L. 1237-13 et L. 1237-14 du Code du travail les prévoient.
  documents_obligatoires: La convention signée, le certificat de travail et le reçu pour solde de tout compte, parce que les articles L. 1237-11, L. 1234-19 et L. 1234-20 du Code du travail les prévoient.
  impact_financier: Une indemnité d'au moins un quart de mois de salaire par année d'ancienneté, parce que les articles L. 1237-13 et R. 1234-2 du Code du travail fixent ce minimum.
  consequences_non_conformite: La nullité de la rupture, qui vaut alors licenciement sans cause réelle et sérieuse, parce que l'article L. 1237-14 du Code du travail subordonne sa validité à l'homologation.
  origin: model
  reviewed: false

- id: retractation
  scenario_type: consommation
  question: Je vends des chaussures en ligne. Une cliente veut rendre sa paire dix jours après la livraison, sans motif. Dois-je accepter ?
  action_requise: Accepter le retour et rembourser la cliente, parce que l'article L. 221-18 du Code de la consommation lui donne un droit de rétractation sans motif.
  delai_legal: Rembourser dans les quatorze jours de sa décision, ou à la récupération du bien, parce que l'article L. 221-24 du Code de la consommation fixe ce délai.
  documents_obligatoires: L'information sur le droit de rétractation et son formulaire type, parce que l'article L. 221-5 du Code de la consommation impose de les fournir avant la vente.
  impact_financier: Le prix et les frais de livraison standard sont à rendre, parce que l'article L. 221-24 du Code de la consommation vise toutes les sommes versées.
  consequences_non_conformite: Les sommes dues sont majorées de plein droit en cas de retard, parce que l'article L. 242-4 du Code de la consommation le prévoit.
  origin: model
  reviewed: false

- id: conge-triennal
  scenario_type: baux
  question: Mon salon de coiffure à Lille occupe un local sous bail commercial de neuf ans, signé il y a deux ans. Comment partir à la fin de la troisième année ?
  action_requise: Donner congé au bailleur pour la fin de la période triennale, parce que l'article L. 145-4 du Code de commerce en donne la faculté au preneur.
  delai_legal: Au moins six mois avant l'échéance, parce que l'article L. 145-4 du Code de commerce fixe ce préavis.
  documents_obligatoires: Une lettre recommandée avec avis de réception ou un acte extrajudiciaire, puis un état des lieux de sortie, parce que les articles L. 145-4 et L. 145-40-1 du Code de commerce les exigent.
  impact_financier: Le loyer et les charges restent dus jusqu'à l'échéance, parce que l'article 1728 du Code civil oblige le preneur à payer le prix du bail.
  consequences_non_conformite: Un congé tardif laisse le bail courir trois ans de plus, parce que l'article L. 145-4 du Code de commerce n'ouvre la sortie qu'à chaque période triennale.
  origin: model
  reviewed: false

- id: cessation-paiements
  scenario_type: difficultes
  question: Ma SAS de transport ne peut plus payer ses dettes échues depuis trois semaines. Quelles sont mes obligations de président ?
  action_requise: Demander au tribunal l'ouverture d'un redressement judiciaire, sauf à demander une conciliation, parce que l'article L. 631-4 du Code de commerce l'impose.
  delai_legal: Au plus tard quarante-cinq jours après la cessation des paiements, parce que l'article L. 631-4 du Code de commerce fixe ce délai.
  documents_obligatoires: Les derniers comptes annuels, la situation de trésorerie et l'état des créances et des dettes, parce que l'article R. 631-1 du Code de commerce les joint à la demande.
  impact_financier: Le paiement des dettes antérieures est gelé dès le jugement, parce que les articles L. 622-7 et L. 631-14 du Code de commerce l'interdisent.
  consequences_non_conformite: Une interdiction de gérer, parce que l'article L. 653-8 du Code de commerce vise le dirigeant qui omet sciemment de faire cette demande à temps.
  origin: model
  reviewed: false

- id: depot-marque
  scenario_type: propriete-intellectuelle
  question: Je lance une brasserie artisanale en Alsace. Comment protéger son nom en France ?
  action_requise: Déposer le nom comme marque à l'INPI, parce que l'article L. 712-1 du Code de la propriété intellectuelle fait naître le droit de l'enregistrement.
  delai_legal: La protection dure dix ans à compter du dépôt et se renouvelle, parce que l'article L. 712-1 du Code de la propriété intellectuelle fixe cette durée.
  documents_obligatoires: Une demande avec la représentation de la marque et la liste des produits et services, parce que l'article L. 712-2 du Code de la propriété intellectuelle l'exige.
  impact_financier: Une redevance qui dépend du nombre de classes, parce que l'article R. 712-3 du Code de la propriété intellectuelle joint la preuve de son paiement au dépôt.
  consequences_non_conformite: La déchéance de la marque après cinq ans sans usage sérieux, parce que l'article L. 714-5 du Code de la propriété intellectuelle la prévoit.
  origin: model
  reviewed: false

- id: vol-assurance
  scenario_type: assurances
  question: Mon magasin de vélos à Nantes a été cambriolé cette nuit. Que dois-je faire vis-à-vis de mon assureur ?
  action_requise: Déclarer le sinistre à l'assureur, parce que l'article L. 113-2 du Code des assurances y oblige l'assuré.
  delai_legal: Dans le délai du contrat, qui ne peut être inférieur à deux jours ouvrés pour un vol, parce que l'article L. 113-2 du Code des assurances fixe ce minimum.
  documents_obligatoires: Le récépissé de plainte, l'état des pertes et les factures, parce que l'article 1353 du Code civil met la preuve du sinistre à la charge de l'assuré.
  impact_financier: Une indemnité limitée à la valeur des biens au jour du vol, moins la franchise, parce que l'article L. 121-1 du Code des assurances pose ce plafond.
  consequences_non_conformite: La déchéance de la garantie si le contrat la prévoit et que le retard a nui à l'assureur, parce que l'article L. 113-2 du Code des assurances l'admet à ces conditions.
  origin: model
  reviewed: false

- id: marche-public
  scenario_type: commande-publique
  question: Une commune n'a pas payé les travaux de mon entreprise de peinture, deux mois après avoir reçu la facture. Quels sont mes droits ?
  action_requise: Réclamer le principal et les intérêts moratoires, parce que l'article L. 2192-13 du Code de la commande publique les accorde de plein droit.
  delai_legal: La commune avait trente jours pour payer, parce que l'article R. 2192-10 du Code de la commande publique fixe ce délai.
  documents_obligatoires: La facture électronique et la preuve de son dépôt, parce que l'article L. 2192-1 du Code de la commande publique impose cette forme.
  impact_financier: Des intérêts au taux de la Banque centrale européenne majoré de huit points, et 40 euros, parce que les articles R. 2192-31 et D. 2192-35 du Code de la commande publique les fixent.
  consequences_non_conformite: La créance se prescrit par quatre ans à compter du 1er janvier suivant, parce que la loi du 31 décembre 1968 limite ainsi les créances sur les communes.
  origin: model
  reviewed: false

- id: declaration-resultat
  scenario_type: fiscalite
  question: Ma société de conseil, soumise à l'impôt sur les sociétés, n'a pas déposé sa déclaration de résultat et vient de recevoir une mise en demeure. Que faire ?
  action_requise: Déposer la déclaration sans attendre, parce que l'article 223 du Code général des impôts l'impose pour chaque exercice.
  delai_legal: Dans les trente jours de la réception de la mise en demeure, parce que l'article 1728 du Code général des impôts alourdit ensuite la majoration.
  documents_obligatoires: La déclaration de résultat et ses tableaux annexes, transmis par voie électronique, parce que l'article 1649 quater B quater du Code général des impôts impose la télédéclaration.
  impact_financier: Une majoration de 10 % et un intérêt de retard de 0,20 % par mois, parce que les articles 1728 et 1727 du Code général des impôts les prévoient.
  consequences_non_conformite: Une majoration de 40 % et la taxation d'office, parce que l'article 1728 du Code général des impôts et l'article L. 66 du Livre des procédures fiscales sanctionnent le défaut de déclaration.
  origin: model
  reviewed: false
