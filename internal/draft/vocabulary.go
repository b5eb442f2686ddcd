package draft

import "github.com/cellarledger/cellarledger/ledger"

// The words of English, German, French, Spanish, Italian and Portuguese, in that
// order. The singular is enough, and compounds are taken apart.

// Things.
var (
	barrelWords = terms(`barrel cask puncheon hogshead keg  fass holzfass  barrique fût tonneau foudre muid
		barrica barril bota tonel  botte caratello  pipa casco`)
	fermenterWords = terms(`fermenter fermentor  gärtank  fermenteur  fermentador  fermentino fermentatore vinificatore  lagar`)
	vesselWords    = terms(`tank vessel vat container amphora drum carboy tote  behälter behältnis gebinde gefäß  cuve contenant citerne récipient
		depósito tanque cuba tina tinaja envase recipiente vasija  vasca serbatoio vaso tino cisterna contenitore anfora  vasilha talha`,
		barrelWords, fermenterWords)
	placeWords = terms(`location equipment asset storage  lagerort lagerplatz standort  emplacement  ubicación  ubicazione  localização`)
	lotWords   = terms(`lot batch wine cuvée  partie charge wein los  vin  lote vino partida  lotto partita massa  vinho`)
	// productWords name a lot where nothing better does.
	productWords = terms(`product  produkt  produit  producto  prodotto  produto`)
	holdWords    = terms(`content holding stock inventory occupancy allocation assignment placement fill stay  inhalt belegung bestand
		contenu occupation affectation logement  contenido existencia ocupación  contenuto giacenza  conteúdo estoque ocupação`)
	logWords = terms(`operation movement move log journal diary transaction trn txn activity event work job task action history
		bewegung vorgang buchung kellerbuch tagebuch protokoll arbeit maßnahme historie  mouvement mvt travail travaux intervention registre historique
		movimiento operación trabajo registro historial  movimento movimentazione operazione lavorazione storico  operação movimentação histórico mov`)
	sensorWords = terms(`sensor probe reading measurement telemetry  messung messwert fühler  capteur sonde relevé mesure
		sonda lectura medición  sensore lettura misura rilevazione  leitura medição`)
	personWords = terms(`user usr operator staff employee worker person by who author winemaker  benutzer mitarbeiter bearbeiter anwender kellermeister
		utilisateur opérateur caviste auteur par  usuario operario operador empleado responsable por  utente operatore cantiniere addetto
		utilizador funcionário responsável`)
	tenantWords = terms(`tenant estate winery company organisation organization org site  mandant betrieb weingut  domaine société
		empresa bodega  azienda  quinta adega`)
	// asideWords name tables that look like the cellar's, and are not.
	asideWords = terms(`backup bak old copy tmp archive import audit snapshot plan planned forecast template invoice order purchase supplier
		customer packaging analysis cleaning maintenance group  sicherung kopie archiv rechnung analyse reinigung  facture commande nettoyage
		factura pedido análisis limpieza  fattura ordine analisi pulizia  fatura análise limpeza`)
)

// Figures.
var (
	volumeWords   = terms(`volume vol ltr gallonage  volumen inhalt füllmenge füllstand  contenu  contenido litraje  contenuto  litragem conteúdo`)
	amountWords   = terms(`amount quantity qty level fill content balance stock onhand  menge bestand  quantité qte niveau  cantidad cant existencia nivel saldo  quantità qta giacenza livello  quantidade qtd qtde estoque`)
	currentWords  = terms(`current cur curr actual now remaining present  ist aktuell akt rest  actuel actuelle courant restant  restante  attuale corrente residuo  atual`)
	capacityWords = terms(`capacity cap max maximum size nominal rated  kapazität fassungsvermögen nenn größe  capacité contenance taille
		capacidad cabida máximo  capienza capacità massimo nominale  capacidade`)
	// otherFigureWords rule a number out as the wine that is there now.
	otherFigureWords = terms(`price cost value weight kg ton pct percent percentage cm mm height diameter min minimum initial original start
		previous before target reserved free empty ullage headspace count year brix ph dose acidity volatile
		preis gewicht prozent höhe anfang soll frei vorher  prix poids hauteur creux initiale libre  precio peso altura inicial anterior
		prezzo altezza iniziale  preço`)
	lossWords        = terms(`loss lost waste lees spill  verlust schwund trub  perte lie freinte  merma pérdida lía  perdita calo feccia  perda quebra borra`)
	bottlesWords     = terms(`bottle  flasche  bouteille  botella  bottiglia  garrafa`)
	alcoholWords     = terms(`alcohol abv alc  alkohol alk  alcool degré tav  grado graduación  gradazione alcol  teor grau`)
	temperatureWords = terms(`temperature temp celsius fahrenheit  temperatur  température  temperatura`)
	fahrenheitWords  = terms(`f fahrenheit degf`)
	setpointWords    = terms(`target set setpoint min max ambient  soll  consigne  consigna objetivo  impostata  alvo`)
	unitWords        = terms(`unit uom um  einheit me  unité  unidad  unità udm  unidade`)
)

// Facts about a row.
var (
	keyWords         = terms(`id fk pk uuid guid key ref no nr num number code cod cd  nummer  numéro  código  codice`)
	codeWords        = terms(`code cod cd number no nr num tag ref reference  nummer kürzel kennung  numéro repère  código  codice sigla matricola`)
	nameWords        = terms(`name nm label title username login  bezeichnung bez  nom libellé  nombre denominación  nome denominazione  designação`)
	descriptionWords = terms(`description descr desc ds  beschreibung  descripción  descrizione  descrição`)
	classWords       = terms(`type kind class category purpose  typ art kategorie  genre nature catégorie  tipo clase  tipologia causale`)
	varietyWords     = terms(`variety varietal grape  rebsorte sorte  cépage  variedad uva  vitigno varietà  casta`)
	vintageWords     = terms(`vintage year  jahrgang  millésime  añada cosecha  annata  safra colheita ano`)
	noteWords        = terms(`note comment remark memo reason  bemerkung notiz kommentar  commentaire remarque observation  nota observación comentario
		annotazione  observação obs`)
	changedWords = terms(`updated upd write modified changed edited  geändert änderung  modifié modification modif maj  modificado actualizado
		modificato aggiornato modifica  atualizado alterado`)
	createdWords = terms(`created inserted  erstellt angelegt  créé création  creado alta  creato  criado`)
	fromWords    = terms(`from source src origin  von quelle quell herkunft  origine orig départ depuis  origen desde  da provenienza partenza  origem`)
	toWords      = terms(`to into destination dest dst target  nach ziel  vers arr arrivée cible  destino hacia  destinazione arrivo  para`)
	sideWords    = terms(`direction side leg role sign  richtung  sens  sentido signo  segno verso direzione`)
	outWords     = terms(`out o debit  aus abgang ausgang  sortie s  salida  uscita scarico u  saída`, fromWords)
	inWords      = terms(`in i credit  ein zugang eingang  entrée e  entrada  entrata carico`, toWords)
)

// Whether a row still counts.
var (
	deletedWords = terms(`deleted del removed void voided cancel cancelled canceled discarded archived  gelöscht lösch storniert storno  supprimé suppression annulé archivé
		borrado eliminado anulado baja  eliminato cancellato annullato dismesso  excluído apagado cancelado removido`)
	endedWords = terms(`closed ended left superseded finished emptied inactive bottled packaged sold historic  geschlossen erledigt beendet abgeschlossen abgefüllt inaktiv
		clos clôturé clôture fermé terminé vidé  cerrado finalizado embotellado inactivo  chiuso imbottigliato concluso  fechado encerrado engarrafado inativo`)
	untilWords   = terms(`to until end out  bis ende auszug  fin sortie  hasta salida cierre  fine al uscita chiusura  até fim saída`, endedWords)
	openWords    = terms(`open active current live  offen aktiv aktuell  ouvert actif actuel courant encours  abierto activo vigente actual  aperto attivo corrente  aberto ativo atual`)
	plannedWords = terms(`planned draft pending scheduled  geplant entwurf  prévu planifié brouillon  pendiente previsto borrador  pianificato bozza  planeado pendente`)
	stateWords   = terms(`state status stage  zustand  état statut  estado  stato  situação`)
)

// What is never read: secrets, and what may be huge.
var (
	secretWords = terms(`password passwd pass pwd pw secret token hash salt digest credential apikey privatekey accesskey otp totp pin session iban ssn card cvv
		passwort kennwort geheim  mdp motdepasse passe  contraseña clave  segreto  senha`)
	bulkWords = terms(`photo image picture blob attachment pdf  bild foto anhang  imagen  immagine  imagem`)
)

// units are those that a mapping can name, with the litres in each.
var units = []struct {
	Unit
	words vocabulary
}{
	{Unit{"imp_gal", 4.54609}, terms(`impgal imperial ukgal`)},
	{Unit{"gal", 3.785411784}, terms(`gal gallon gallonage usgal galón`)},
	{Unit{"hL", 100}, terms(`hl hlt hectolitre hectoliter hektoliter hectolitro ettolitro`)},
	{Unit{"mL", 0.001}, terms(`ml millilitre milliliter mililitro millilitro`)},
	{litres, terms(`l lt lts ltr litre liter litro litraje litragem`)},
}

var bottlingWords = terms(`bottle bottling  abfüllung  mise embouteillage tirage  embotellado  imbottigliamento  engarrafamento`)

// ignore is the kind of work that moves no wine.
const ignore ledger.Kind = "ignore"

// works gives the words for each kind of work. The more particular come first, so
// that "transfer to bottling" is a transfer, and "racking transfer" a rack.
var works = []struct {
	kind  ledger.Kind
	words vocabulary
}{
	{ledger.KindTop, terms(`top topping topup  auffüllen beifüllen auffüllung  ouillage  relleno  colmatura rabbocco  atesto`)},
	{ledger.KindRack, terms(`rack racking  abstich abzug abziehen umziehen  soutirage  trasiego  travaso sfecciatura  trasfega`)},
	{ledger.KindBlend, terms(`blend blending  verschnitt  assemblage  mezcla ensamblaje coupage  taglio assemblaggio  lotação loteamento corte`)},
	{ledger.KindFilter, terms(`filter filtering filtration  filtrierung  filtrado filtración  filtrazione  filtração filtragem`)},
	{ledger.KindFine, terms(`fine fining  schönung  collage  clarificación  chiarifica  colagem clarificação`)},
	{ledger.KindTransfer, terms(`transfer xfer trf tfr move pumping  umlagerung umpumpen umzug umfüllung  transfert  trasvase traslado  trasferimento spostamento  transferência`)},
	{ledger.KindBottle, bottlingWords},
	{ledger.KindSample, terms(`sample sampling lab  probe  échantillon prélèvement  muestra  campione prelievo  amostra`)},
	{ledger.KindLoss, terms(`spillage dump evaporation`, lossWords)},
	{ledger.KindReceive, terms(`receive receipt intake press pressing crush  zugang zukauf pressung  réception entrée pressurage achat
		recepción entrada prensado compra  carico pressatura acquisto  receção recepção prensagem`)},
	{ledger.KindDispatch, terms(`dispatch ship shipment sale  verkauf versand  expédition vente enlèvement  venta expedición  vendita spedizione  venda expedição`)},
	{ledger.KindAdjust, terms(`adjust adjustment correction dip stocktake  korrektur inventur  ajustement inventaire  ajuste regularización  rettifica  acerto`)},
	{ignore, terms(`addition add so2 sulphur sulfur sulfite analysis clean cleaning wash stir pumpover punchdown  schwefelung schwefeln zugabe reinigung analyse
		sulfitage ajout nettoyage remontage bâtonnage  sulfitado adición limpieza remontado análisis  solfitazione aggiunta lavaggio rimontaggio analisi  sulfitação adição limpeza`)},
}
