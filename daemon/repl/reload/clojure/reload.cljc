(ns calva-bd.reload
  "Brings one namespace in line with its files, by evaluating the forms that the daemon has found to be due.

  Each is compiled against the table that a new process would have at that point: what the forms above it made, and
  nothing else. So a deleted function, a dropped alias or a scratch definition cannot make it compile."
  (:require [calva-bd.effects :as effects]
            [calva-bd.entries :as entries]
            [calva-bd.error :as error]
            [calva-bd.host :as host]
            [calva-bd.ledger :as ledger :refer [ledger]]
            [calva-bd.print :as print]
            [calva-bd.runtime :as runtime]
            [calva-bd.tables :as tables]
            [calva-bd.values :as values]))

;;; Evaluating one form

(defn- revealed
  "The existing vars that a form is expected to define. It must find them, as running code holds them."
  [n visible existing form entry]
  (let [free? (fn [sym] (let [x (or (get-in visible [:names sym]) (get-in visible [:refers sym]))]
                          (or (nil? x) (and (var? x) (= "clojure.core" (namespace (symbol x)))))))
        ;; A `def` inside a function leaves no mark on a var that exists, so it gets a new one.
        expected (concat (map symbol (:defines form))
                         (when (not= "function" (:kind form)) (keys (tables/own-vars n (:names entry)))))]
    (select-keys existing (filter free? expected))))

(defn- only-declared
  "The vars of a form that those above it have done no more than declare."
  [n index visible form]
  (let [defined (set (mapcat :defines (remove #(re-find #"^\(declare " (:label %)) (take index (ledger/entries n)))))]
    (select-keys (tables/own-vars n visible) (map symbol (remove defined (:defines form))))))

(defn- keeping-fixtures
  "An `ns` form may replace its namespace's metadata, where the fixtures are too."
  [n form]
  #?(:cljs (fn [])
     :default (let [fixtures (select-keys (meta n) effects/fixture-keys)]
                (when (:declaresNamespace form) (alter-meta! n (constantly fixtures)))
                #(when (:declaresNamespace form) (alter-meta! n merge fixtures)))))

(defn- watching-roots
  "Gives a function that gives those of the vars that have been set, even to the value that they had."
  [vars]
  (let [were-set (atom #{})]
    (doseq [v vars]
      (add-watch v ::set (fn [& _] (swap! were-set conj v))))
    (fn []
      (run! #(remove-watch % ::set) vars)
      @were-set)))

(defn- without-stray
  "A method that has been replaced comes back only if another form has made it, or a library."
  [{:keys [kind old] v :var :as effect}]
  (cond-> effect
    (and (#{:method :extension} kind)
         (not= effects/absent old)
         (ledger/own-var? v)
         (not-any? #{(effects/slot effect)} (mapcat (comp :slots peek) (remove (comp :stale peek) (ledger/all-entries)))))
    (assoc :old effects/absent)))

(defn- observing
  "Gives a function that gives the form's effects. Those of a library that it loads are not its own."
  [n {:keys [kind touches]}]
  (if (#{"function" "header"} kind)
    (constantly [])
    (let [find-touched #(some-> (find-ns (symbol (namespace %))) ns-interns (get (symbol (name %))))
          stop (effects/observe n (filter var? (map (comp find-touched symbol) touches)))
          known (count (all-ns))
          library-counter? (fn [{:keys [kind path] v :var}]
                             (and (= :atom kind) (empty? path) (not (ledger/own-var? v))))]
      (fn []
        (let [effects (stop)]
          (if (= known (count (all-ns)))
            (into [] (comp (remove library-counter?) (map without-stray)) effects)
            []))))))

(defn- forward!
  "A `defmulti` makes a new multimethod. Whatever still holds the former one is sent on to it."
  [v former]
  (when (and (host/multimethod? former) (not (identical? former @v)))
    (run! #(remove-method former %) (keys (methods former)))
    (host/add-method! former :default (fn [& args] (apply @v args)))))

(defn- note-differences!
  "Stamps the names that now mean something else to the compiler. Gives whether there were any."
  [n old new existing]
  (let [vars (tables/own-vars n (:names new))
        ;; A load by the user may have made a new var, while other namespaces hold the one that we knew.
        known (tables/own-vars n (:names old))
        replaced (for [[sym v] vars former [(existing sym) (known sym)] :when (and former (not (identical? former v)))]
                   (do (alter-var-root former (constantly @v)) sym))
        new-faces (for [[sym face] (:faces new) :when (not= face (get (:faces old) sym face))] sym)
        rebound (when (and (= "header" (:kind new)) (:names old)) (tables/symbols (tables/unlike (:names new) (:names old))))
        lost (tables/without (:names old {}) (:names new))
        changed (concat replaced new-faces rebound)
        publics-changed? (or (seq new-faces) (seq replaced) (not= (:defines old) (:defines new)))]
    (entries/retire! n lost)
    (swap! ledger update-in [:retired (ns-name n)] #(apply dissoc % (keys vars)))
    (ledger/stamp! :stamps (map #(ledger/qualified n %) (concat changed (when publics-changed? [ledger/all-names]))))
    (ledger/stamp! :touched (remove (set (:subjects new)) (:subjects old)))
    (boolean (or (seq changed) (seq lost)))))

(defn- evaluate-form!
  "Gives the next state of the load."
  [{:keys [n index visible existing] current-ns :ns :as load} {:keys [line end] :as form}]
  (let [old (get (ledger/entries n) index)
        vars (revealed n visible existing form old)
        shown (tables/add visible {:names vars})
        metas (into {} (map (juxt identity meta)) (vals (tables/own-vars n shown)))
        retired (get-in @ledger [:retired (ns-name n)])
        ;; `defmulti` and `defonce` leave a var that has a value alone.
        renewed (into {} (map (fn [[_ v]] [v @v])) (if (:renews form)
                                                     (merge (only-declared n index visible form) vars)
                                                     (select-keys vars (keys retired))))
        libraries (host/libraries)
        first-class (host/class-counter)
        restore-fixtures (keeping-fixtures n form)]
    (entries/undo! n old)
    (run! host/unbind! (keys renewed))
    (host/show! n shown)
    (let [stop-observing (observing n form)
          stop-watching (watching-roots (vals vars))]
      (host/attempt
       #(host/evaluate current-ns form)
       (fn [{:keys [value] :as outcome}]
         (let [effects (stop-observing)
               was-set? (stop-watching)
               after (host/table n)]
           (restore-fixtures)
           ;; A `def` that has lost its value leaves the old one.
           (when (and (:isPlainDef form) (= :changed (:stale old)) (not (contains? outcome :error)))
             (run! host/unbind! (remove was-set? (vals vars))))
           (if (contains? outcome :error)
             (do (effects/undo! effects)
                 (effects/redo! (:effects old))
                 (doseq [[v value] renewed] (alter-var-root v (constantly value)))
                 (ledger/see-again! (vals vars))
                 (host/forget-libraries! (remove (conj libraries (ns-name n)) (host/libraries)))
                 (assoc load :failure {:index index :thrown (:error outcome)}))
             (let [touched (set (keep #(when (= :meta (:kind %)) (:var %)) effects))
                   marked? #(not (or (touched %) (identical? (get metas % ::new) (meta %))))
                   defined (into {} (filter (fn [[_ v]] (or (was-set? v) (marked? v)))) (tables/own-vars n after))
                   names (tables/add (tables/unlike after shown) {:names defined})
                   new (-> (select-keys form [:id :label :kind :file :line :once?])
                           (assoc :compiled {:line line :end end :classes [first-class (host/class-counter)]})
                           (assoc :ns (:ns outcome) :reversals (effects/reversals n form))
                           (ledger/with-names n names)
                           (ledger/with-effects effects value))
                   surprising? (note-differences! n old new existing)]
               (when (= "multi" (:kind form)) (run! #(apply forward! %) renewed))
               (ledger/update-entry! n index (constantly (merge new (ledger/moment))))
               (ledger/see-again! (concat (keep #(when (#{:root :meta} (:kind %)) (:var %)) effects)
                                          (filter (set (vals (:names visible))) (vals defined))))
               (cond-> (assoc load :index (inc index) :visible (tables/add visible names) :ns (:ns outcome)
                              :value [value] :surprising? surprising?)
                 old (update :replaced into (for [[v [_ x]] (:seen old)
                                                  :when (and (values/function? x) (not (identical? x @v)))]
                                              x))
                 ;; What the assumed header did not make after all is the user's.
                 (and (:assumed old) (= "header" (:kind old)) (not= :changed (:stale old)))
                 (update :scratch tables/add (:names old)))))))))))

;;; A namespace

(defn- skip-kept
  "Moves on to the next form that is due."
  [{:keys [n forms] :as load}]
  (let [from (:index load)
        to (+ from (count (take-while (complement :text) (subvec forms from))))
        kept (subvec (ledger/entries n) from to)]
    (cond (empty? kept) load
          (= to (count forms)) (assoc load :index to :value nil)
          :else (assoc load
                       :index to
                       :ns (:ns (peek kept) n)
                       :visible (reduce #(tables/add %1 (:names %2)) (:visible load) kept)))))

(defn- step!
  "Evaluates the next form that is due, and gives whether to go on. When names have changed their meaning, the daemon
  must think again about the forms that it meant to keep."
  [state]
  (let [{:keys [index forms failure rewound? surprising?]} @state]
    (when-not (or failure rewound? (and surprising? (not-every? :text (subvec forms index))))
      (when-let [form (get forms (:index (swap! state skip-kept)))]
        (when (or (not= "function" (:kind form)) (zero? (mod index 50))) (runtime/emit! {}))
        (if (entries/rewind! (:n @state) (:index @state))
          (swap! state assoc :rewound? true)
          (host/attempt #(evaluate-form! @state form)
                        (fn [next-state]
                          (if-let [thrown (:error next-state)]
                            (swap! state assoc :failure {:index (:index @state) :thrown thrown})
                            (reset! state next-state)))))))))

(defn- hide-scratch-vars!
  "Gives those that it hid."
  [n]
  (let [vars (tables/own-vars n (ledger/scratch n))]
    (when (seq vars)
      (host/show! n (tables/without (host/table n) {:names vars})))
    vars))

(defn- finish! [{:keys [n forms index failure rewound? replaced scratch given hidden value visible]}]
  (entries/outdate-holders! replaced)
  ;; A `declare` has touched the vars of forms that the load did not reach.
  (ledger/see-again! (filter (set (vals (tables/own-vars n visible)))
                             (mapcat (comp keys :seen) (drop index (ledger/entries n)))))
  (doseq [[other vars] hidden :when (seq vars)]
    (host/keep! other (tables/add {:names vars} (host/table other))))
  (let [owned (ledger/owned-table n)]
    (host/keep! n (tables/add owned (tables/without (tables/add scratch given) owned))))
  (effects/rescan! n)
  (let [whole? (or (and (= index (count forms)) (not failure)) (get-in @ledger [:namespaces (ns-name n) :whole?]))]
    (ledger/update-namespace! n assoc :whole? whole?)
    (host/mark-loaded! (ns-name n) whole?))
  (ledger/note-arrivals!)
  {:reached index
   :isRewound rewound?
   :value value
   :failure (when failure
              {:error (error/describe (:thrown failure))
               :scratch (for [[owner vars] (assoc hidden n (tables/own-vars n scratch)) sym (keys vars)]
                          (ledger/qualified owner sym))})})

(defn load-namespace
  "`forms` are all of the namespace's. `uses` names the other namespaces of the project that they use."
  [{:keys [known path layout forms uses limits] lib :name}]
  (host/as-one-load
   (fn []
     (let [n (create-ns (symbol lib))
           forms (vec forms)
           table (host/table n)
           unowned (ledger/unowned-table n)
           scratch (ledger/scratch n unowned)
           given (tables/without unowned scratch)
           _ (entries/line-up! n forms)
           _ (ledger/update-namespace! n assoc :path path :layout layout)
           state (atom {:n n :ns n :forms forms :index 0 :replaced #{} :scratch scratch :given given
                        :visible (tables/add host/blank-table given)
                        :existing (merge (get-in @ledger [:retired (ns-name n)]) (tables/own-vars n table))
                        :hidden (into {} (map (juxt identity hide-scratch-vars!)) (keep (comp find-ns symbol) uses))})]
       (host/attempt
        (fn [] (host/repeat-while #(step! state)))
        (fn [outcome]
          (let [{:keys [value] :as result} (finish! @state)]
            (when-let [thrown (:error outcome)] (throw thrown))
            (assoc result
                   :value (when (and limits value) (print/limited (first value) limits))
                   :news (ledger/news known)))))))))

(defn unload-namespace
  "For one whose file has gone. It is removed, unless the user has definitions in it."
  [{:keys [known] lib :name}]
  (host/as-one-load
   (fn []
     (let [n (the-ns (symbol lib))
           scratch (ledger/scratch n)]
       (entries/line-up! n [])
       (host/keep! n (tables/add host/blank-table scratch))
       (host/mark-loaded! (ns-name n) false)
       (ledger/stamp! :stamps [(ledger/qualified n "")])
       (swap! ledger #(-> % (update :namespaces dissoc (ns-name n)) (update :retired dissoc (ns-name n))))
       (when (empty? (tables/own-vars n scratch))
         (remove-ns (ns-name n)))
       (ledger/news known)))))
