# What `bareme generate legal` drafts from. For another field, change the values and the two prompts.
# Each attribute becomes a column, and a name that the prompts can use.

# 13 regions, 12 sectors and 4 sizes make 624 personas.
personas:
  region:
    - Auvergne-Rhône-Alpes
    - Bourgogne-Franche-Comté
    - Bretagne
    - Centre-Val de Loire
    - Corse
    - Grand Est
    - Hauts-de-France
    - Île-de-France
    - Normandie
    - Nouvelle-Aquitaine
    - Occitanie
    - Pays de la Loire
    - Provence-Alpes-Côte d'Azur
  secteur:
    - agroalimentaire
    - banque et assurance
    - bâtiment et travaux publics
    - commerce de détail
    - commerce en ligne
    - conseil aux entreprises
    - hôtellerie et restauration
    - immobilier
    - industrie
    - logiciel et numérique
    - santé
    - transport et logistique
  taille:
    - microentreprise (moins de 10 salariés)
    - petite entreprise (10 à 49 salariés)
    - moyenne entreprise (50 à 249 salariés)
    - entreprise de taille intermédiaire (250 à 4 999 salariés)

topics:
  code:
    - Code de commerce
    - Code du travail
    - Code général des impôts
    - Code monétaire et financier
    - Code de la consommation
    - Code civil
    - Code des assurances
    - Code de la propriété intellectuelle
    - Code de la commande publique
  scenario_type:
    - mise en conformité
    - contrat
    - litige
    - contrôle de l'administration
    - création ou restructuration
    - difficulté financière

question: |
  Vous préparez un cas pratique de droit des affaires français.

  La personne dirige ou conseille cette entreprise :
  - région : {{ region }}
  - secteur : {{ secteur }}
  - taille : {{ taille }}

  Imaginez une situation concrète et plausible de type « {{ scenario_type }} », régie par ce texte : {{ code }}.
  Résumez-la sous `situation`. Écrivez sous `question`, en français et à la première personne, ce que cette personne demande à un juriste.
  La question se comprend seule : elle reprend les faits, dates et montants utiles. Elle ne cite aucun article et ne suggère pas sa réponse.

truth: |
  Vous êtes juriste en droit des affaires français. Rédigez en français le corrigé de la question ci-dessous, qui relève surtout de ce texte : {{ code }}.
  Elle vient d'une entreprise de ce type : {{ taille }}, secteur {{ secteur }}.

  Chaque rubrique tient en une phrase de la forme « ce qui s'impose, parce que l'article … du Code … le prévoit ».
  Nommez le code de chaque article, et ne citez que des articles dont vous êtes certain. Si une rubrique est sans objet, dites-le et dites pourquoi.

  Les rubriques :

articles: true
